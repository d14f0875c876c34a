#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "wireloom/route/grid.h"

// Routes before they have layers.

namespace wireloom::route {

/// A step to a neighbouring gcell: 0 right, 1 up, 2 left, 3 down.
using Way = unsigned;

constexpr Way opposite(Way way) { return way ^ 2U; }
constexpr bool is_vertical(Way way) { return (way & 1U) != 0; }

inline Gcell neighbour(Gcell cell, Way way) {
  constexpr std::array<int, 4> kRight = {1, 0, -1, 0};
  return {static_cast<std::uint16_t>(cell.x + kRight[way]),
          static_cast<std::uint16_t>(cell.y + kRight[way ^ 1U])};
}

/// The edge that a step crosses.
inline std::uint32_t edge_from(const Grid& grid, Gcell cell, Way way) {
  return Grid::edge(grid.index(way < 2 ? cell : neighbour(cell, way)), is_vertical(way));
}

struct PlanarNode {
  Gcell cell;
  std::uint32_t parent : 29;
  Way back : 2;  ///< To the parent.
  std::uint32_t has_pin : 1;

  [[nodiscard]] std::uint32_t edge(const Grid& grid) const { return edge_from(grid, cell, back); }
};

/// A tree with a node for each gcell that the net touches. The driver's comes first and has no
/// parent, and the others follow theirs. It is empty for a net within one gcell.
using PlanarRoute = std::vector<PlanarNode>;

}  // namespace wireloom::route
