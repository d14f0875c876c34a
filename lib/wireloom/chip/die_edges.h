#pragma once

#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::chip {

constexpr bool is_upright(DieEdge edge) {
  return edge == DieEdge::kLeft || edge == DieEdge::kRight;
}

/// One straight piece of the die's outline. The left ones have the die to their right.
struct DieSide {
  DieEdge edge;
  Rect line;

  [[nodiscard]] bool touches(const Rect& rect) const {
    return overlap(line.grown(1), rect.grown(1));
  }
};

std::vector<DieSide> die_edges(const Chip& chip);

}  // namespace wireloom::chip
