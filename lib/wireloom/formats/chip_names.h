#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/chip/chip.h"

// The database's names that nearly every reader and writer of a chip uses.

namespace wireloom::formats {

using chip::Chip;
using chip::Connection;
using chip::Direction;
using chip::from_um;
using chip::InstanceId;
using chip::kMaxLengthUm;
using chip::LayerId;
using chip::Length;
using chip::Library;
using chip::MasterClass;
using chip::NameStyle;
using chip::PortId;
using chip::Pose;
using chip::Poses;
using chip::Rect;
using chip::Shape;
using chip::Status;
using chip::to_um;
using chip::Use;
using chip::Xy;

}  // namespace wireloom::formats
