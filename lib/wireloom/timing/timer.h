#pragma once

#include <span>
#include <vector>

#include "wireloom/timing/graph.h"

// Setup timing with ideal clocks.
//
//   const timing::Graph graph(chip, inputs.liberty, inputs.constraints, timing::Mode::kBuffered);
//   timing::Timer timer(graph, threads);
//   const timing::Summary summary = timer.run(poses);
//   const timing::Gradient gradient = timing::gradient(timer);    // gradient.h
//   const std::vector<timing::Path> paths = worst_paths(timer, 10);  // paths.h

namespace wireloom::timing {

struct Summary {
  double wns_ns = 0;  ///< The least slack, which may be positive; 0 without endpoints.
  double tns_ns = 0;  ///< The sum of the endpoints' negative slacks.
  std::size_t endpoints = 0;
  std::size_t failing = 0;

  bool operator==(const Summary&) const = default;
};

/// The times of one placement. Not thread-safe: keep one for each candidate. A run depends on its
/// arguments alone, not on earlier runs or the number of threads. Borrows the graph.
class Timer {
 public:
  /// A pin's signal, against that at its driver.
  struct Signal {
    ByEdge<float> delay_ns = {};
    ByEdge<float> swing_ns = {};
  };

  /// An endpoint's worst check.
  struct Verdict {
    float slack_ns = -kNever;   ///< Infinite if no path arrives. 0 while a latch borrows time.
    float margin_ns = -kNever;  ///< The slack, but at a latch against its closing edge.
    std::uint32_t check = kNone;
    Edge edge = kRise;
  };

  /// What the last run left, for gradients and reports.
  struct State {
    std::vector<route::PiLoad> loads;      ///< By node.
    std::vector<ByEdge<float>> elmore_ns;  ///< By tap, as is the next.
    std::vector<Signal> signals;
    std::vector<std::array<float, 4>>
        delays_ns;                           ///< By input and 2 * in + out, with its tap's wire.
    std::vector<ByEdge<float>> arrivals_ns;  ///< By slot, at the driver.
    std::vector<Verdict> verdicts;           ///< Like Graph::endpoints.
    int sweeps = 0;                          ///< More than one if latches borrow time.
  };

  explicit Timer(const Graph& graph, int threads = 1);

  /// With wires on Steiner trees. Any poses will do: cells may overlap or lie anywhere, and a pin
  /// without a position adds no wire.
  Summary run(const Poses& poses);

  /// With the wires of global routes. Not for Mode::kBuffered, whose nets are not the routed ones.
  Summary run(const Poses& poses, const route::Routes& routes);

  Summary run_without_wires();

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] Summary summary() const;

  /// At a check's pin, for one edge of the data.
  [[nodiscard]] float arrival_ns(const Graph::Check& check, Edge edge) const {
    return state_.arrivals_ns[check.slot][edge] + state_.signals[check.tap].delay_ns[edge];
  }
  [[nodiscard]] float required_ns(const Graph::Check& check, Edge edge) const;

 private:
  struct Worker {
    route::WireModel::Workspace wires;
    route::TreeReducer reducer;
  };

  template <typename TreeOf>
  void load_nodes(const TreeOf& tree_of);
  Summary propagate();
  void time_node(std::uint32_t id);
  void time_taps(std::uint32_t id, Edge edge, float swing_ns, float tail, bool is_lumped);
  void judge(std::uint32_t endpoint);
  bool borrow();

  const Graph& graph_;
  int threads_;
  std::vector<Worker> workers_;
  State state_;
};

}  // namespace wireloom::timing
