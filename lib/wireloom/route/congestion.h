#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/route/grid.h"

namespace wireloom::route {

/// Sums over some edges, in wires that cross them.
struct Totals {
  double capacity = 0;
  double demand = 0;
  double overflow = 0;
  double worst_overflow = 0;  ///< Of one edge.

  void add_edge(double edge_capacity, double edge_demand) {
    add({edge_capacity, edge_demand, std::max(edge_demand - edge_capacity, 0.0),
         edge_demand - edge_capacity});
  }
  void add(const Totals& more) {
    *this = {capacity + more.capacity, demand + more.demand, overflow + more.overflow,
             std::max(worst_overflow, more.worst_overflow)};
  }
};

/// Demand over capacity in square tiles, row by row from the lower left. Above 1 is overflow.
struct CongestionMap {
  Grid tiles;
  std::vector<float> horizontal;
  std::vector<float> vertical;

  [[nodiscard]] Box box_um(std::uint32_t tile) const { return to_um(tiles.rect(tiles.cell(tile))); }
  [[nodiscard]] float worst(std::uint32_t tile) const {
    return std::max(horizontal[tile], vertical[tile]);
  }
};

/// The wires that cross each edge of the grid and the room for them, over all layers.
struct Congestion {
  Grid grid;
  std::vector<std::int32_t> capacity;  ///< By Grid::edge().
  std::vector<float> demand;           ///< Likewise. An estimate's need not be whole.

  [[nodiscard]] Totals totals() const;
  [[nodiscard]] Totals totals(bool vertical) const;

  /// The mean demand over capacity of this share of the edges, the fullest ones.
  [[nodiscard]] double fullest_mean(double share) const;

  /// A tile of `gcells` by `gcells` sums the edges that touch its gcells. Estimates choose between
  /// equally good routes by chance, so they agree better with the router on tiles of 2 to 4.
  [[nodiscard]] CongestionMap map(int gcells = 1) const;
};

}  // namespace wireloom::route
