#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/netlist/floorplan.h"

namespace wireloom::formats {

/// Rules for hard macros, as a user states them: a floorplan file, and what adds to it.
struct StatedRules {
  std::optional<std::string> file;
  std::optional<double> channel_um;
  std::optional<double> halo_um;  ///< Around every macro.
  std::vector<Box> keep_outs;
  std::vector<std::pair<std::string, Box>> fences;  ///< For the macros that match a pattern.
  std::vector<std::string> fixed;                   ///< Patterns.

  [[nodiscard]] bool adds_any() const {
    return channel_um || halo_um || !keep_outs.empty() || !fences.empty() || !fixed.empty();
  }
};

/// Throws a UsageError for a negative length, or a box that is inside out.
Floorplan floorplan_of(const StatedRules& rules, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::formats
