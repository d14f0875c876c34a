#pragma once

#include "wireloom/chip/chip.h"

// The database's names that nearly every stage uses.

namespace wireloom::flow {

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

}  // namespace wireloom::flow
