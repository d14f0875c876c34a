#pragma once

#include <span>

#include "wireloom/chip/lattice.h"
#include "wireloom/convert/chip_names.h"

namespace wireloom::convert {

/// Shifts each of the `moved` macros by at most a pitch onto its tracks or sites, but never into a
/// fault. Returns how many stay on the manufacturing grid for lack of room.
std::size_t snap_macros(const Chip& chip, Poses& poses, std::span<const InstanceId> moved,
                        chip::Snap snap);

}  // namespace wireloom::convert
