#pragma once

#include <vector>

#include "wireloom/timing/buffer_tree.h"
#include "wireloom/timing/state.h"

namespace wireloom::timing {

/// Puts the loads and delays of buffered nets into a State. Borrows it.
class BufferedNets {
 public:
  BufferedNets(State& state, int threads);

  /// Keeps the node's wires, and buffers them to serve all its sinks alike.
  void add(std::uint32_t node, const route::RcTree& tree, int worker);

  /// Once the state has its arrivals, buffers each net again in favour of the sinks with least
  /// slack. Like a flow it works back from the endpoints, so each net knows those that follow.
  void favour_critical_sinks();

 private:
  struct Worker {
    BufferTree tree;
    std::vector<float> slacks_ns = {};
  };

  void solve(std::uint32_t node, std::span<const float> slacks_ns, Worker& worker);
  void rebuffer(std::uint32_t node, Worker& worker);

  template <typename Visit>
  void for_each_requirement(std::uint32_t tap, const Visit& visit) const;

  State& state_;
  const Graph& graph_;
  std::vector<Worker> workers_;
  // A tree has fewer nodes than twice its pins, so these go by tap.
  std::vector<route::RcTree::Node> tree_nodes_;
  std::vector<route::RcTree::Pin> tree_pins_;
  std::vector<std::uint32_t> tree_sizes_;   // By node.
  std::vector<ByEdge<float>> required_ns_;  // By slot, at the driver while it had its earlier load.
};

}  // namespace wireloom::timing
