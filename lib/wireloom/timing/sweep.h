#pragma once

#include <functional>

#include "wireloom/timing/graph.h"

namespace wireloom::timing {

/// Enough work to be worth handing to a thread.
constexpr std::uint32_t kNodesPerTask = 128;

enum class Sweep : std::uint8_t { kForward, kBackward };

/// Calls `visit(node, worker)` for each node, after all those that lead to it, or that it leads to.
void sweep_nodes(const Graph& graph, Sweep direction, int threads,
                 const std::function<void(std::uint32_t, int)>& visit);

}  // namespace wireloom::timing
