#pragma once

#include <vector>

#include "wireloom/route/net_trees.h"

// Demand by Grid::edge(), without routing. Both cost as much as the nets and the gcells together.

namespace wireloom::route {

/// RUDY (Spindler and Johannes, 2007) for each direction: a net's wire is spread over its box.
std::vector<float> rudy_demand(const Grid& grid, const NetBoxes& boxes, int threads);

/// Half a wire along each of the two L shapes of every branch.
std::vector<float> l_shape_demand(const Grid& grid, const NetTrees& trees, int threads);

}  // namespace wireloom::route
