#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "wireloom/chip/geometry.h"

namespace wireloom::route {

inline chip::Length distance(chip::Xy a, chip::Xy b) {
  return std::abs(a.x - b.x) + std::abs(a.y - b.y);
}

/// A rectilinear tree. The first nodes are the pins, in the order given, and Steiner points follow.
/// An edge joins a node to its parent by any shortest path, and may have no length.
struct SteinerTree {
  std::vector<chip::Xy> nodes;
  std::vector<std::uint32_t> parent;  ///< By node. The driver is its own.
  std::vector<std::uint32_t> order;   ///< All nodes: the driver first, and each after its parent.

  [[nodiscard]] chip::Length edge_length(std::uint32_t node) const {
    return distance(nodes[node], nodes[parent[node]]);
  }
  [[nodiscard]] chip::Length length() const;
};

/// Builds Prim-Dijkstra trees (Alpert et al., 1995), which trade a little length for short paths
/// from the driver, and are what OpenROAD routes and estimates parasitics on.
/// Not thread-safe: keep one for each thread. It allocates only for a net larger than any before.
class SteinerBuilder {
 public:
  SteinerBuilder();
  SteinerBuilder(SteinerBuilder&&) noexcept;
  SteinerBuilder& operator=(SteinerBuilder&&) noexcept;
  ~SteinerBuilder();

  /// `driver` indexes `pins`, which may coincide and be in any unit. No pins give no nodes.
  /// The tree is valid until the next call. Time grows about as n log n.
  const SteinerTree& build(std::span<const chip::Xy> pins, std::uint32_t driver);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> work_;
};

}  // namespace wireloom::route
