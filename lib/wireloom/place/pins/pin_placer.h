#pragma once

#include <optional>
#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::place {

/// By port: the box around the other ends of its net, or nothing if none of those is placed.
std::vector<std::optional<chip::Rect>> net_boxes_of_ports(const chip::Chip& chip,
                                                          const chip::Poses& poses);

/// Puts each unplaced port on a track at the die's edge, as near to its target as the others and
/// the constraints allow. Ports without a target are spread evenly. Throws a CheckFailure if the
/// edges have too little room.
void place_pins(const chip::Chip& chip, chip::Poses& poses,
                std::span<const std::optional<chip::Rect>> targets);

}  // namespace wireloom::place
