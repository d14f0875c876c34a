#include "wireloom/place/macros/chip/power_channels.h"

#include <doctest/doctest.h>

#include "support/files.h"
#include "support/routing_designs.h"
#include "wireloom/flow/inputs.h"

namespace wireloom::place {
namespace {

// RAMs of 28 by 24 um at these corners, in a core of 120 by 100 um with straps at x = 1 and 2.
std::vector<Rect> channels_among(const std::vector<std::pair<double, double>>& corners) {
  std::string def =
      "VERSION 5.8 ; DESIGN d ; UNITS DISTANCE MICRONS 1000 ; DIEAREA ( 0 0 ) ( 120000 100000 ) "
      ";\n";
  for (int row = 0; row < 50; ++row)
    def += fmt::format("ROW r{} core 0 {} N DO 600 BY 1 STEP 200 0 ;\n", row, 2000 * row);
  def += fmt::format("COMPONENTS {} ;\n", corners.size());
  for (int id = 0; const auto& [x, y] : corners)
    def += fmt::format("- m{} RAM + FIXED ( {:.0f} {:.0f} ) N ;\n", id++, 1000 * x, 1000 * y);
  const testing::TempDir dir;
  dir.write("d.def", def + "END COMPONENTS\nEND DESIGN\n");
  dir.write("d.lef", testing::routing_lef());
  dir.write("d.tcl",
            "define_pdn_grid -name core\n"
            "add_pdn_stripe -layer m1 -width 0.2 -followpins\n"
            "add_pdn_stripe -layer m4 -width 0.5 -spacing 0.5 -pitch 500 -offset 1\n"
            "define_pdn_grid -name macros -macro -halo {2 2}\n");
  flow::ReadOptions options;
  options.paths = {dir.path("d.lef"), dir.path("d.def"), dir.path("d.tcl")};
  const Chip chip = flow::read_chip(options).chip.value();
  return unpowered_channels(chip, chip.poses);
}

TEST_CASE("a channel needs room for a straight pair of straps") {
  CHECK(channels_among({{10, 11}, {48, 11}}).empty());
  CHECK(channels_among({{10, 11}, {39, 11}}).empty());  // No row is left in it.
  const std::vector<Rect> narrow = channels_among({{10, 11}, {43.5, 11}});
  REQUIRE(narrow.size() == 1);
  CHECK(narrow[0].x0 == 40 * chip::kMicron);
  // Each half is wide enough, but they are shifted against each other.
  CHECK_FALSE(channels_among({{10, 11}, {48, 11}, {15, 41}, {53, 41}}).empty());
  CHECK(channels_among({{10, 11}, {48, 11}, {10, 41}, {48, 41}}).empty());
}

}  // namespace
}  // namespace wireloom::place
