// OpenROAD's commands about macros, pins and power. Those about routing are in tests/route.

#include <doctest/doctest.h>

#include "formats/chip_support.h"
#include "wireloom/flow/inputs.h"

namespace wireloom::testing {
namespace {

using chip::kMicron;

chip::Chip with_settings(const std::string& script) {
  const TempDir dir;
  dir.write("settings.tcl", script);
  flow::ReadOptions options;
  options.paths = {dir.path("settings.tcl"), testdata("timing/cells.lef"),
                   testdata("timing/chip.def")};
  return flow::read_chip(options).chip.value();
}

std::string refusal_of(const std::string& script) {
  try {
    with_settings(script);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("settings are a program, with variables, loops and the environment") {
  const chip::Chip chip = with_settings(R"(
    set pitch [expr {2 * 5}]
    define_pdn_grid -name core
    foreach layer {m3 m4} { add_pdn_stripe -grid core -layer $layer -width 1 -pitch $pitch -offset 2 }
    add_pdn_connect -layers {m3 m4}
    if {[info exists ::env(PATH)]} { exclude_io_pin_region -region left:* -region top:1-3: })");
  REQUIRE(chip.settings.straps.size() == 2);
  CHECK(chip.settings.straps[1].pitch == 10 * kMicron);
  CHECK(chip.settings.straps[1].spacing == 4 * kMicron);
  REQUIRE(chip.settings.closed_to_pins.size() == 2);
  CHECK(chip.settings.closed_to_pins[1].to == 3 * kMicron);
}

TEST_CASE("a later pin constraint takes a pin from an earlier one") {
  const chip::Chip chip = with_settings(
      "set_io_pin_constraint -pin_names clk* -region left:*\n"
      "set_io_pin_constraint -pin_names clk2 -region top:*\n");
  const auto& constraints = chip.settings.pin_constraints;
  REQUIRE(constraints.size() == 2);
  CHECK(constraints[0].ports == std::vector{chip.port_names.find("clk").value()});
  CHECK(constraints[1].ports == std::vector{chip.port_names.find("clk2").value()});
}

TEST_CASE("place_pin can force a pin to the nearest edge of the die") {
  const chip::Chip chip = with_settings(
      "place_pin -pin_name clk -layer m3 -location {1 7} -pin_size {0.4 0.1} "
      "-force_to_die_boundary");
  CHECK(chip.poses.ports[chip.port_names.find("clk").value()].centre ==
        chip::Xy{kMicron / 5, 7 * kMicron});
}

TEST_CASE("a setting that is not understood is refused with its line") {
  for (const auto& [command, cause] :
       {std::pair{"set_macro_guidance_region -macro_name a", "set_macro_guidance_region"},
        {"set_io_pin_constraint -mirrored_pins {clk clk2}", "-mirrored_pins"},
        {"set_io_pin_constraint -pin_names none -region left:*", "matches no pin"},
        {"exclude_io_pin_region -region middle:*", "expected a region on an edge"},
        {"set_macro_halo -macro_name none -halo {1 1}", "there is no macro"},
        {"set_macro_base_halo 1 2 3", "two or four values"},
        {"add_pdn_stripe -layer m9 -width 1 -pitch 9", "no LEF defines the layer"}}) {
    const std::string error = refusal_of(std::string("# A comment.\n") + command + "\n");
    CAPTURE(error);
    CHECK(error.find("settings.tcl:2:") != std::string::npos);
    CHECK(error.find(cause) != std::string::npos);
  }
}

}  // namespace
}  // namespace wireloom::testing
