#pragma once

#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::route {

/// The power grid that the flow will draw by the chip's settings, once the macros lie as in
/// `poses`: rails, straps, and the stacks of vias from each layer of those to the next.
/// It leaves out rings, and the straps that a flow adds to mend narrow channels.
std::vector<chip::Shape> planned_power_grid(const chip::Chip& chip, const chip::Poses& poses);

}  // namespace wireloom::route
