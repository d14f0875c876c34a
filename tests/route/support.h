#pragma once

#include <string>

#include "support/routing_designs.h"
#include "wireloom/flow/inputs.h"
#include "wireloom/route/router.h"

namespace wireloom::route {

inline chip::Chip chip_of_files(const std::vector<std::string>& paths) {
  flow::ReadOptions options;
  options.paths = paths;
  return std::move(*flow::read_chip(options).chip);
}

/// The made-up design of 4,000 cells, under these Tcl commands.
inline chip::Chip mesh_chip(const std::string& settings, bool with_power_grid = true,
                            std::uint64_t seed = 1) {
  const testing::TempDir dir;
  testing::write_routing_design(dir, 4000, seed, with_power_grid);
  dir.write("settings.tcl", settings + "\n");
  return chip_of_files({dir.path("mesh.lef"), dir.path("mesh.def"), dir.path("settings.tcl")});
}

inline std::string adjusted(double adjustment) {
  return fmt::format("set_global_routing_layer_adjustment * {}\n", adjustment);
}

/// A die of 10 by 10 gcells in the made-up technology, with these sections.
inline chip::Chip small_chip(const std::string& sections, const std::string& settings = "") {
  const testing::TempDir dir;
  dir.write("a.lef", testing::routing_lef());
  dir.write("a.def",
            "DESIGN a ;\nUNITS DISTANCE MICRONS 1000 ;\nDIEAREA ( 0 0 ) ( 30000 30000 ) ;\n" +
                sections + "\nEND DESIGN\n");
  dir.write("a.tcl", settings + "\n");
  return chip_of_files({dir.path("a.lef"), dir.path("a.def"), dir.path("a.tcl")});
}

inline Result route_as_read(const Router& router, const Options& options = {}) {
  const chip::Poses& poses = router.chip().poses;
  return router.route(poses, router.capacities(poses, options.threads), options);
}

}  // namespace wireloom::route
