#pragma once

#include <vector>

#include "wireloom/chip/die_edges.h"

namespace wireloom::place {

/// A place for one pin: on a track, inside the die and touching its edge.
struct Slot {
  chip::Shape shape;
  std::uint32_t side;  ///< Into die_edges().
};

struct SlotRequest {
  std::optional<chip::EdgeInterval> interval;
  std::optional<chip::Shape> shape;  ///< Its layer and size, in place of the usual ones.
  std::size_t count = 0;  ///< Slots come closer and on more layers until there are so many.
};

/// The slots that the ports which have a position in `poses` leave free, anticlockwise around the
/// die from its lower left corner.
std::vector<Slot> free_slots(const chip::Chip& chip, const chip::Poses& poses,
                             const SlotRequest& request);

}  // namespace wireloom::place
