#pragma once

#include <span>
#include <string>
#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/flow/placer/cell_stage.h"

// What place-chip tells about its result.

namespace wireloom::flow {

/// Those of chip-route if it was routed, and of chip-time if there is a `graph`. Returns a line for
/// people on each.
std::vector<std::string> add_figures(const Chip& chip, const PlacedCells& placed,
                                     const route::Router* router, const timing::Graph* graph,
                                     int threads, Json& figures);

/// Of what would stop a flow's router or its power grid. `moved` are the macros that were placed.
void warn_of_later_steps(const Chip& chip, const PlacedCells& placed,
                         std::span<const InstanceId> moved, Monitor& monitor);

}  // namespace wireloom::flow
