#pragma once

#include <optional>
#include <vector>

#include "wireloom/timing/buffered_nets.h"

// Setup timing with ideal clocks.
//
//   const timing::Graph graph(chip, inputs.liberty, inputs.constraints, timing::Mode::kBuffered);
//   timing::Timer timer(graph, threads);
//   const timing::Summary summary = timer.run(poses);
//   const timing::Gradient gradient = timing::gradient(timer);       // gradient.h
//   const std::vector<timing::Path> paths = worst_paths(timer, 10);  // paths.h

namespace wireloom::timing {

struct Summary {
  double wns_ns = 0;  ///< The least slack, which may be positive; 0 without endpoints.
  double tns_ns = 0;  ///< The sum of the endpoints' negative slacks.
  std::size_t endpoints = 0;
  std::size_t failing = 0;

  bool operator==(const Summary&) const = default;
};

/// Times placements of one design. Not thread-safe: keep one for each candidate. A run depends on
/// its arguments alone, not on earlier runs or the number of threads. Borrows the graph.
class Timer {
 public:
  explicit Timer(const Graph& graph, int threads = 1);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// With wires on Steiner trees. Any poses will do: cells may overlap or lie anywhere, and a pin
  /// without a position adds no wire.
  Summary run(const Poses& poses);

  /// With the wires of global routes. Only for Mode::kAsBuilt, since other nets are not routed.
  Summary run(const Poses& poses, const route::Routes& routes);

  Summary run_without_wires();

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()); }

  // Of the last run.
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Summary summary() const;

 private:
  struct Worker {
    route::WireModel::Workspace wires;
    route::TreeReducer reducer;
  };

  template <typename TreeOf>
  Summary run_with(const TreeOf& tree_of);
  void load_node(std::uint32_t id, const route::RcTree& tree, Worker& worker);
  void propagate();
  bool borrow();
  void judge(std::uint32_t endpoint);

  const Graph& graph_;
  std::vector<Worker> workers_;
  State state_;
  std::optional<BufferedNets> buffered_;
};

}  // namespace wireloom::timing
