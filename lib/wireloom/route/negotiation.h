#pragma once

#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/route/net_trees.h"
#include "wireloom/route/planar.h"

namespace wireloom::route {

struct Negotiation {
  std::vector<PlanarRoute> routes;  ///< By net.
  std::vector<float> demand;        ///< By Grid::edge().
  int rounds = 0;                   ///< Of ripping up.
};

/// Routes the trees on the capacities of all layers together, and reroutes what overflows until
/// nothing does, there is little hope of that, or the monitor asks to stop. `effort` scales the
/// work that may be spent. Every net is connected in any case.
Negotiation negotiate(const Grid& grid, std::span<const std::int32_t> capacity,
                      const NetTrees& trees, double effort, int threads, Monitor& monitor);

/// Around its gcells.
GcellBox bounds(const PlanarRoute& route);

}  // namespace wireloom::route
