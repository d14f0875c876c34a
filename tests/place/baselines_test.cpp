#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <atomic>

#include "support/designs.h"
#include "wireloom/base/error.h"
#include "wireloom/generate/generate.h"
#include "wireloom/place/baselines/coordinate_descent.h"
#include "wireloom/place/baselines/grid_anneal.h"

namespace wireloom::testing {
namespace {

constexpr std::array kMethods = {place::grid_anneal, place::coordinate_descent};

place::MacroOptions with_effort(double effort) {
  place::MacroOptions options;
  options.effort = effort;
  options.chains = 1;
  return options;
}

Design small_chip() {
  generate::Options chip;
  chip.macros = 16;
  Design design = generate::generate(chip);
  design.settings.grid = design.settings.congestion_grid = {24, 24};
  return design;
}

// Square macros, unplaced, on a canvas of 100 by 100 with cells of 10 by 10.
Design squares(int count, double side) {
  Design design;
  design.settings.canvas_um = {100, 100};
  for (int i = 0; i < count; ++i) {
    design.netlist.add_node(fmt::format("m{}", i), NodeKind::kHardMacro, {side, side});
  }
  design.placement.resize(count);
  return design;
}

void wire_to_port(Design& design, NodeId macro, Point pin_offset, Point port_at) {
  const NodeId pin = design.netlist.add_pin("pin", macro, pin_offset);
  const NodeId port = design.netlist.add_node("port", NodeKind::kPort);
  design.netlist.add_net(port, std::array{pin});
  design.placement.resize(design.netlist.node_count());
  design.placement.centre_um[port] = port_at;
}

bool on_grid(const Design& design, NodeId node) {
  const Grid grid(design.settings.canvas_um, design.settings.grid);
  const Point at = design.placement.centre_um[node];
  return at ==
         Point{grid.x.centre_um(grid.x.index_of(at.x)), grid.y.centre_um(grid.y.index_of(at.y))};
}

bool same_placement(const Design& a, const Design& b, NodeId node) {
  return a.placement.orientation[node] == b.placement.orientation[node] &&
         (a.placement.centre_um[node] == b.placement.centre_um[node] ||
          (!a.placement.is_placed(node) && !b.placement.is_placed(node)));
}

bool same_placement(const Design& a, const Design& b) {
  for (NodeId node = 0; node < a.netlist.node_count(); ++node) {
    if (!same_placement(a, b, node)) return false;
  }
  return true;
}

struct Listener : Monitor {
  void warn(std::string_view message) override { warnings += message; }
  void progress(double /*done*/, std::string_view /*status*/) override { ++reports; }
  [[nodiscard]] bool stop_requested() const override { return reports >= patience; }

  std::string warnings;
  std::atomic<int> reports = 0;
  int patience = 1'000'000;
};

TEST_CASE("the baselines leave any design legal, with its fixed nodes and orientations kept") {
  for (int seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const Design before = random_design(seed);
    Design design = before;
    place::MacroOptions options = with_effort(0.4);
    options.flip = seed % 4 < 2;
    options.from_scratch = seed % 3 == 0;
    const place::MacroResult result = kMethods[seed % 2](design, options, Monitor::silent());
    CHECK(is_legal(design));
    CHECK(result.cost.proxy() == cost::evaluate(design).proxy());
    for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
      const auto turn = static_cast<unsigned>(before.placement.orientation[node]) ^
                        static_cast<unsigned>(design.placement.orientation[node]);
      CHECK(turn < (options.flip ? 4 : 1));
      if (!is_movable(before.netlist, before.placement, node)) {
        CHECK(same_placement(before, design, node));
      }
    }
  }
}

TEST_CASE("the baselines find the cells and mirror images with the shortest wires") {
  for (const auto method : kMethods) {
    Design design = squares(3, 8);
    wire_to_port(design, 0, {-3, -2}, {100, 100});  // Best at (95, 95), turned to S: 2 + 3.
    wire_to_port(design, 1, {4, 0}, {0, 45});       // Behind the blockage at (15, 45), FN: 11.
    wire_to_port(design, 2, {0, 0}, {55, 0});       // At (55, 5): 5.
    design.settings.blockages = {{{0, 20, 10, 70}, 1}};
    place::MacroOptions options = with_effort(5);
    options.weights = {1, 0, 0};
    CHECK(method(design, options, Monitor::silent()).cost.wirelength_um == doctest::Approx(21));
  }
}

TEST_CASE("annealing keeps to the grid, and beats its start with the clusters placed by forces") {
  Design design = small_chip();
  place::MacroOptions options = with_effort(0);
  options.from_scratch = true;
  const double start = place::grid_anneal(design, options).cost.proxy();
  options.effort = 2;
  CHECK(place::grid_anneal(design, options).cost.proxy() < 0.98 * start);
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    if (design.netlist.kind[node] == NodeKind::kHardMacro) CHECK(on_grid(design, node));
  }
}

TEST_CASE("macros that tile the grid stay on it, and those that cannot are placed with a warning") {
  Listener listener;
  Design tiles = squares(100, 10);
  place::grid_anneal(tiles, with_effort(0.1), listener);
  CHECK(is_legal(tiles));
  CHECK(listener.warnings == "");

  Design large = squares(9, 33);
  place::grid_anneal(large, with_effort(0.1), listener);
  CHECK(is_legal(large));
  CHECK(listener.warnings.starts_with("the hard macros do not all fit on the centres"));

  Design too_large = squares(2, 60);
  CHECK_THROWS_AS(place::grid_anneal(too_large, with_effort(0.1)), CheckFailure);
}

TEST_CASE("descent moves only the macro that gains, in a placement off the grid") {
  Design design = squares(3, 8);
  wire_to_port(design, 0, {}, {0, 33});
  wire_to_port(design, 1, {2, 0}, {0, 41});
  wire_to_port(design, 2, {}, {100, 75});
  design.placement.centre_um[0] = {4, 33};
  design.placement.centre_um[1] = {4, 41};  // Touches macro 0, and gains by a mirror in place.
  design.placement.centre_um[2] = {62, 68};
  place::MacroOptions options = with_effort(5);
  options.weights = {1, 0, 0};
  CHECK(place::coordinate_descent(design, options).cost.wirelength_um ==
        doctest::Approx(4 + 2 + 5));
  CHECK(design.placement.centre_um[0] == Point{4, 33});
  CHECK(design.placement.centre_um[1] == Point{4, 41});
  CHECK(design.placement.centre_um[2] == Point{95, 75});
}

TEST_CASE("the baselines improve an arbitrary placement and never spoil a good one") {
  Design good = small_chip();
  const double good_cost = place::place_macros(good, with_effort(2)).cost.proxy();
  for (const auto method : kMethods) {
    Design design = small_chip();
    const double arbitrary = cost::evaluate(design).proxy();
    CHECK(method(design, with_effort(1), Monitor::silent()).cost.proxy() < 0.9 * arbitrary);
    design = good;
    CHECK(method(design, with_effort(1), Monitor::silent()).cost.proxy() <= good_cost);
  }
}

TEST_CASE("a baseline's result depends on the seed, not on the threads or on ignored positions") {
  for (const auto method : kMethods) {
    const auto run = [&](int threads, std::uint64_t seed, double shift_um) {
      Design design = small_chip();
      for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
        if (is_movable(design.netlist, design.placement, node)) {
          design.placement.centre_um[node].x += shift_um;
        }
      }
      place::MacroOptions options = with_effort(0.5);
      options.from_scratch = true;
      options.chains = 3;
      options.threads = threads;
      options.seed = seed;
      method(design, options, Monitor::silent());
      return design;
    };
    CHECK(same_placement(run(1, 1, 0), run(3, 1, 50)));
    CHECK_FALSE(same_placement(run(1, 1, 0), run(1, 2, 0)));
  }
}

TEST_CASE("the effort, the clock and a stop request each end a baseline with a legal result") {
  for (const auto method : kMethods) {
    const auto moves = [&](const place::MacroOptions& options, int patience) {
      Listener listener;
      listener.patience = patience;
      Design design = small_chip();
      const std::uint64_t made = method(design, options, listener).moves_evaluated;
      CHECK(is_legal(design));
      return made;
    };
    place::MacroOptions endless = with_effort(1e6);
    CHECK(moves(with_effort(0.005), 1000) <= 5 * 16);
    CHECK(moves(endless, 0) == 0);
    CHECK(moves(endless, 1) <= 250 * 16);
    endless.time_limit_s = 1e-9;
    CHECK(moves(endless, 1000) == 0);
  }
}

}  // namespace
}  // namespace wireloom::testing
