#pragma once

#include <array>
#include <string>
#include <vector>

#include "wireloom/route/router.h"

namespace wireloom::route {

/// A region where edges overflow.
struct HotSpot {
  chip::Rect rect;
  std::array<double, 2> overflow = {};  ///< Horizontal and vertical.
  /// Of the region's tracks in the direction that overflows more, the share that obstructions,
  /// supplies and the adjustments take.
  double share_unavailable = 0;
  std::vector<chip::InstanceId> macros;  ///< In it or beside it, the nearest first.
  /// Those on its overflowing edges, with the most such edges first. An estimate has no routes, so
  /// there it is the nets whose boxes meet the region.
  std::vector<NetId> nets;
  std::size_t passing_nets = 0;  ///< Of those, how many have no pin in it.

  [[nodiscard]] double total_overflow() const { return overflow[0] + overflow[1]; }
  [[nodiscard]] bool is_vertical() const { return overflow[1] > overflow[0]; }
};

/// The regions of most overflow, the worst first, and at most `most` of them.
std::vector<HotSpot> hot_spots(const Router& router, const chip::Poses& poses, const Result& result,
                               std::size_t most = 5);

/// Where it is and what causes it, on one line.
std::string describe(const chip::Chip& chip, const HotSpot& spot);

}  // namespace wireloom::route
