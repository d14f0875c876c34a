#pragma once

#include <optional>

#include "wireloom/flow/inputs.h"
#include "wireloom/timing/timer.h"

namespace wireloom::flow {

enum class Wires : std::uint8_t { kNone, kPlacement, kRoutes };

std::string_view name_of(Wires wires);

/// Whether there are libraries, and a clock or a maximum delay. They must be read `for_timing`.
bool can_time(const Inputs& inputs);

/// Throws a UsageError that says what is missing, unless can_time(). Borrows the chip.
timing::Graph timing_graph(const Inputs& inputs, timing::Mode mode,
                           Monitor& monitor = Monitor::silent());

/// Warns if the settings do not say what wires are like.
void warn_of_unstated_wires(const timing::Graph& graph, Monitor& monitor);

/// Times the placement that was read, and returns the wires that it took. By default those are the
/// placement's, or none if no cell has a position. Throws if no path is constrained, or if
/// wires are wanted and an instance has no position.
Wires time_as_read(timing::Timer& timer, std::optional<Wires> wanted,
                   Monitor& monitor = Monitor::silent());

}  // namespace wireloom::flow
