#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/netlist/design.h"

namespace wireloom::rl::ct {

/// What Circuit Training's network sees of a design before the first step.
struct Graph {
  enum Feature : std::uint8_t { kX, kY, kWidth, kHeight, kHard, kSoft, kPort, kPlaced, kFeatures };

  struct Edge {
    std::uint32_t low;
    std::uint32_t high;
    float weight;  ///< Over the mean of all.
  };

  GridSize grid;
  Size cell;  ///< Lengths are shares of the canvas's width plus height.
  std::array<float, 12> metadata{};
  /// The macros and cells in the netlist's order, then one node for each grid cell with ports.
  std::vector<std::array<float, kFeatures>> nodes;
  std::vector<Edge> edges;
  std::vector<std::uint32_t> order;  ///< The node that each step places.
};

/// `design` has the positions that nodes show until they are placed; an unplaced node shows the
/// canvas's centre. `order` lists the hard macros that an episode places.
Graph observe(const Design& design, std::span<const NodeId> order);

}  // namespace wireloom::rl::ct
