#pragma once

#include "wireloom/chip/constraints.h"

// The database's names that all of the timer uses.

namespace wireloom::timing {

using chip::ArcKind;
using chip::ByEdge;
using chip::Chip;
using chip::ClockEdge;
using chip::ClockId;
using chip::Connection;
using chip::Constraints;
using chip::Edge;
using chip::InstanceId;
using chip::kEdges;
using chip::kFall;
using chip::kNone;
using chip::kRise;
using chip::Logic;
using chip::Poses;

/// For sets of the pairs of edges at an arc's two pins.
constexpr unsigned pair_bit(Edge in, Edge out) { return 1U << (2 * in + out); }
constexpr unsigned kAllPairs = 0xF;

/// An index into Nets::connections.
using ConnectionId = std::uint32_t;

/// The arrival where no path leads, and the negative of the slack there.
constexpr float kNever = -std::numeric_limits<float>::infinity();

}  // namespace wireloom::timing
