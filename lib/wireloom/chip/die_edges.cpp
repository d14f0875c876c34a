#include "wireloom/chip/die_edges.h"

#include "wireloom/chip/core_outline.h"

namespace wireloom::chip {

std::vector<DieSide> die_edges(const Chip& chip) {
  const std::vector<Rect> die = die_rects(chip);
  std::vector<DieSide> sides;
  for (const DieEdge edge : {DieEdge::kBottom, DieEdge::kRight, DieEdge::kTop, DieEdge::kLeft}) {
    // What a shift inwards by one unit uncovers.
    const Length inwards = edge == DieEdge::kLeft || edge == DieEdge::kBottom ? 1 : -1;
    std::vector<Rect> covered = complement(chip.die, die);
    for (const Rect& rect : die)
      covered.push_back(rect.moved(is_upright(edge) ? Xy{inwards, 0} : Xy{0, inwards}));
    for (Rect strip : complement(chip.die, covered)) {
      auto [low, high] =
          is_upright(edge) ? std::tie(strip.x0, strip.x1) : std::tie(strip.y0, strip.y1);
      low = high = inwards > 0 ? low : high;
      sides.push_back({edge, strip});
    }
  }
  return sides;
}

}  // namespace wireloom::chip
