#pragma once

#include "wireloom/chip/chip.h"

// The database's names that nearly every step between a Chip and a Design uses.

namespace wireloom::convert {

using chip::Chip;
using chip::Connection;
using chip::Direction;
using chip::from_um;
using chip::InstanceId;
using chip::Length;
using chip::MasterClass;
using chip::Pose;
using chip::Poses;
using chip::Rect;
using chip::Status;
using chip::to_um;
using chip::Xy;

/// Rounds a length of a Design to the database's units, so that it prints short.
inline Point rounded(Point um) { return to_um(from_um(um)); }

}  // namespace wireloom::convert
