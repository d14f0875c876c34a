#include "wireloom/group/grid_choice.h"

#include <doctest/doctest.h>

#include "support/shell.h"
#include "wireloom/formats/design_files.h"

namespace wireloom::group {
namespace {

Design macros_on(Size canvas_um, Size macro_um, int count) {
  Design design;
  design.settings.canvas_um = canvas_um;
  for (int i = 0; i < count; ++i) {
    design.netlist.add_node("m" + std::to_string(i), NodeKind::kHardMacro, macro_um);
  }
  design.placement.resize(count);
  return design;
}

struct Warnings : Monitor {
  std::string text;
  void warn(std::string_view message) override { text += message; }
};

TEST_CASE("the waste of a line of macros is Circuit Training's") {
  struct Case {
    std::vector<double> sizes;
    double pitch;
    double waste;
  };
  const std::vector<Case> cases = {{{1, 2}, 1, 1. / 4},    {{2, 3}, 3, 1. / 6},
                                   {{1, 5, 1}, 3, 2. / 9}, {{3}, 2, 1. / 2},
                                   {{6, 10}, 4, 1. / 5},   {{2, 2, 2, 2}, 1, 1. / 9}};
  for (const Case& c : cases) CHECK(line_waste(c.sizes, c.pitch) == doctest::Approx(c.waste));
}

TEST_CASE("a design without macros gets the smallest allowed grid, however oblong") {
  CHECK(choose_grid(macros_on({100, 100}, {}, 0)).grid.cells() == 500);
  CHECK(choose_grid(macros_on({10000, 100}, {}, 0)).grid == GridSize{127, 3});
}

TEST_CASE("when no grid packs the warning names the macro") {
  Warnings warnings;
  const GridChoice choice = choose_grid(macros_on({100, 100}, {60, 60}, 2), {}, warnings);
  CHECK(choice.packing_grids == 0);
  CHECK(testing::contains(warnings.text, "'m1' (60 x 60) finds no room on the 100 x 100 canvas"));
}

TEST_CASE("fixed macros and blockages are in the way of the packing") {
  Design design = macros_on({100, 100}, {40, 40}, 2);
  CHECK(choose_grid(design).packing_grids > 0);
  design.placement.centre_um[0] = {50, 50};
  design.placement.fixed[0] = 1;
  CHECK(choose_grid(design).packing_grids == 0);
  design.placement.fixed[0] = 0;
  design.settings.blockages = {{{30, 0, 70, 100}, 0.1}};
  CHECK(choose_grid(design).packing_grids == 0);
}

TEST_CASE("the published grids are chosen") {
  struct Case {
    std::string netlist;
    double side_um;  // Circuit Training passes over the files' own canvas.
    GridChoice expected;
  };
  const std::vector<Case> cases = {
      {"placement/ariane133_ng45/flat.pb.txt.gz", 1433.406, {{24, 21}, 2.359121, 1316}},
      {"placement/mempool_tile_ng45/flat.pb.txt.gz", 885.390, {{29, 24}, 2.594126, 1470}},
      {"placement/nvdla_ng45/flat.pb.txt.gz", 2127.922, {{39, 36}, 2.373065, 1355}}};
  for (const Case& c : cases) {
    if (testing::skip_without_public_data(c.netlist)) return;
    CAPTURE(c.netlist);
    formats::DesignSource source;
    source.netlist = testing::public_data(c.netlist);
    source.flags.canvas_um = Size{c.side_um, c.side_um};
    const GridChoice choice = choose_grid(formats::load_design(source));
    CHECK(choice.grid == c.expected.grid);
    CHECK(choice.metric == doctest::Approx(c.expected.metric).epsilon(1e-6));
    // Rounding decides on the grids whose cells are exactly 3 to 2.
    CHECK(choice.packing_grids == doctest::Approx(c.expected.packing_grids).epsilon(0.01));
  }
}

}  // namespace
}  // namespace wireloom::group
