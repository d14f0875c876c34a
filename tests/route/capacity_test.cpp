#include <doctest/doctest.h>

#include <numeric>
#include <sstream>

#include "route/support.h"

namespace wireloom::route {
namespace {

std::vector<double> capacities_by_level(const chip::Chip& chip) {
  const Router router(chip);
  std::vector<double> sums;
  for (const auto& layer : router.capacities(chip.poses).by_layer)
    sums.push_back(std::accumulate(layer.begin(), layer.end(), 0.0));
  return sums;
}

TEST_CASE("capacities are those worked out on paper") {
  struct Case {
    std::string sections;
    std::string settings;
    int lost_on_m2;
  };
  const auto blockage = [](const std::string& corners) {
    return "BLOCKAGES 1 ; - LAYER m2 RECT " + corners + " ; END BLOCKAGES";
  };
  const auto supply = [](const std::string& wiring) {
    return "VIAS 1 ; - pad + RECT m2 ( -500 -100 ) ( 500 100 ) + RECT m3 ( 0 0 ) ( 0 0 ) ; END "
           "VIAS\n"
           "SPECIALNETS 1 ; - VDD " +
           wiring + " ; END SPECIALNETS";
  };
  // m2 is vertical, and has 15 tracks on each of 10 by 9 edges.
  const std::vector<Case> cases = {
      {"", "", 0},
      {"", "set_global_routing_layer_adjustment m2 0.5", 90 * 8},
      {"", "set_global_routing_layer_adjustment m2 0.99", 90 * 14},
      {"", "set_global_routing_layer_adjustment m2 1", 90 * 15},
      {"", "set_global_routing_layer_adjustment m2 -0.5", -90 * 7},
      {"", "set_routing_layers -signal m3-m5", 90 * 15},
      {blockage("( 100 100 ) ( 350 200 )"), "", 2},
      {blockage("( 2800 100 ) ( 6300 6100 )"), "", 2 * (1 + 15 + 2)},
      {blockage("( 100 28000 ) ( 2000 29000 )"), "", 0},
      {blockage("( -9000 -9000 ) ( -10 -10 )"), "", 0},
      {supply("+ ROUTED m2 400 ( 1000 0 ) ( * 30000 ) NEW m2 400 ( 1200 0 ) ( * 4000 )"), "",
       9 * 2 + 1},
      {supply("+ ROUTED m2 0 ( 1000 1000 ) pad"), "", 5},
      {supply("+ ROUTED m2 0 ( 1000 1000 ) pad E DO 2 BY 3 STEP 3000 3000"), "", 6},
      {supply("+ VIA pad ( 1000 1000 ) ( 4000 1000 )"), "", 10},
      {supply("+ ROUTED m3 200 ( 0 1000 ) ( 1000 * ) via2 ( * 7000 )"), "", 2},
  };
  for (const Case& c : cases) {
    CAPTURE(c.sections);
    CAPTURE(c.settings);
    CHECK(capacities_by_level(small_chip(c.sections, c.settings))[1] == 90 * 15 - c.lost_on_m2);
  }
}

TEST_CASE("a via given by its rule's parameters has the same metal in LEF and in DEF") {
  const testing::TempDir dir;
  dir.write("a.lef", testing::routing_lef());
  dir.write("b.lef",
            "VIA in_lef VIARULE array ; CUTSIZE .08 .1 ; LAYERS m2 v2 m3 ; CUTSPACING .12 .1 ;\n"
            "ENCLOSURE .01 .02 .03 .04 ; ROWCOL 2 3 ; ORIGIN 1 0 ; OFFSET 0 0 0 .5 ; END in_lef\n");
  dir.write("a.def",
            "DESIGN a ; UNITS DISTANCE MICRONS 1000 ; DIEAREA ( 0 0 ) ( 9 9 ) ; VIAS 1 ;\n"
            "- in_def + VIARULE array + CUTSIZE 80 100 + LAYERS m2 v2 m3 + CUTSPACING 120 100\n"
            "+ ENCLOSURE 10 20 30 40 + ROWCOL 2 3 + ORIGIN 1000 0 + OFFSET 0 0 0 500 ;\n"
            "END VIAS END DESIGN\n");
  const chip::Library library =
      chip_of_files({dir.path("a.lef"), dir.path("b.lef"), dir.path("a.def")}).library;
  const std::vector<chip::Shape> expected = {
      {*library.layer_names.find("m2"), chip::from_um(Box{0.75, -0.17, 1.25, 0.17})},
      {*library.layer_names.find("m3"), chip::from_um(Box{0.73, 0.31, 1.27, 0.69})}};
  for (const char* name : {"in_lef", "in_def"})
    CHECK(library.vias[library.via_names.find(name).value()].shapes == expected);
}

TEST_CASE("the made-up design has the capacities and nearly the demand of OpenROAD") {
  struct Case {
    std::string settings;
    std::vector<double> capacities;  // From its congestion report, as is the demand.
    double demand;
  };
  const std::vector<Case> cases = {
      {"", {0, 20360, 21048, 10276, 11210}, 19799},
      {"set_global_routing_layer_adjustment * 0.2", {0, 16055, 16780, 7422, 8246}, 19799},
      {"set_routing_layers -signal m1-m4", {9403, 20360, 21048, 10052, 0}, 19841},
      {"set_macro_extension 1", {0, 20152, 20782, 10204, 11210}, 19802},
  };
  for (const Case& c : cases) {
    CAPTURE(c.settings);
    const chip::Chip chip = mesh_chip(c.settings);
    CHECK(capacities_by_level(chip) == c.capacities);
    const Result result = route_as_read(Router(chip));
    CHECK(result.totals.overflow == 0);
    CHECK(result.totals.demand == doctest::Approx(c.demand).epsilon(0.03));
  }
}

TEST_CASE("straps that are only planned take what they take once they are drawn") {
  const std::string plan(testing::RoutingDef::kPowerGrid);
  const std::vector<double> drawn = capacities_by_level(mesh_chip(""));
  const std::vector<double> bare = capacities_by_level(mesh_chip("", false));
  const std::vector<double> planned = capacities_by_level(mesh_chip(plan, false));
  for (const int level : {1, 2, 3})
    CHECK(bare[level] - planned[level] ==
          doctest::Approx(bare[level] - drawn[level]).epsilon(0.05));
  CHECK(capacities_by_level(mesh_chip(plan)) == drawn);
}

TEST_CASE("real designs have the capacities and nearly the demand of OpenROAD") {
  if (testing::skip_without_public_data("chips")) return;
  for (const std::string design : {"riscv32i", "tinyrocket", "bp_fe"}) {
    CAPTURE(design);
    chip::Chip chip = chip_of_files(testing::placed_design_files(design));
    const Result result = route_as_read(Router(chip));
    const Result estimate = route_as_read(Router(chip), {Depth::kLShapes});
    chip.supplies.clear();
    const std::vector<double> planned = capacities_by_level(chip);

    std::istringstream table(
        testing::read_file(testing::public_data("chips/" + design + "/reference/routing.tsv")));
    std::string word;
    std::getline(table, word);
    double total_demand = 0;
    double capacity = 0;
    double demand = 0;
    for (int level = 0; table >> word >> word >> word >> capacity >> demand >> word; ++level) {
      CAPTURE(level);
      CHECK(result.layers[level].capacity == capacity);
      CHECK(planned[level] == doctest::Approx(capacity).epsilon(0.02));
      total_demand += demand;
    }
    CHECK(result.totals.overflow == 0);
    CHECK(result.totals.demand == doctest::Approx(total_demand).epsilon(0.03));
    CHECK(estimate.totals.demand == doctest::Approx(total_demand).epsilon(0.03));
  }
}

}  // namespace
}  // namespace wireloom::route
