#pragma once

#include <cstdint>
#include <span>

#include "wireloom/netlist/design.h"

namespace wireloom::place {

/// Moves the ports marked in `floating` (by node) to the edge of the canvas, each as near to the
/// rest of its nets as the others leave room for. One with no such net keeps about its place.
void float_ports(Design& design, std::span<const std::uint8_t> floating);

}  // namespace wireloom::place
