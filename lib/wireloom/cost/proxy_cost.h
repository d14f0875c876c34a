#pragma once

#include <span>
#include <vector>

#include "wireloom/cost/terminals.h"
#include "wireloom/netlist/design.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::cost {

struct Weights {
  double wirelength = 1;
  double density = 0.5;
  double congestion = 0.5;
};

struct Cost {
  double wirelength_um = 0;
  double wirelength = 0;  ///< Per unit of net weight, as a share of the canvas's half perimeter.
  double density = 0;     ///< Half the mean of the densest tenth of the cells.
  double congestion = 0;  ///< The mean of the busiest twentieth of the cell edges.

  [[nodiscard]] double proxy(const Weights& weights = {}) const {
    return weights.wirelength * wirelength + weights.density * density +
           weights.congestion * congestion;
  }
};

/// By cell index. Loads are shares of the tracks across a cell's right and top edge.
struct Maps {
  std::vector<double> density;     ///< On the placement grid.
  std::vector<double> horizontal;  ///< On the congestion grid.
  std::vector<double> vertical;
};

/// How many of a grid's values the density cost averages; for the congestion, of both maps pooled.
constexpr int tail_size(int cells) { return std::max(1, cells / 10); }

/// Reorders `values`.
double mean_of_largest(std::span<double> values, int count);

/// Scores whole placements of one netlist, which it borrows. Not thread-safe: it reuses its memory.
/// An unplaced node adds no density and is left out of its nets; without its driver a net has no
/// route.
class Evaluator {
 public:
  explicit Evaluator(const Netlist& netlist) : netlist_(netlist), nets_(netlist) {}

  Cost evaluate(const Placement& placement, const Settings& settings);

  /// Of the latest evaluate().
  [[nodiscard]] const Maps& maps() const { return maps_; }

 private:
  void locate_terminals(const Placement& placement, const Settings& settings);
  [[nodiscard]] double wirelength_um() const;
  void map_density(const Placement& placement, const Settings& settings);
  void map_nets(const Settings& settings);
  void map_macros(const Placement& placement, const Settings& settings);

  const Netlist& netlist_;
  TerminalNets nets_;
  Maps maps_;
  std::vector<Point> position_um_;   // By terminal.
  std::vector<std::uint32_t> cell_;  // By terminal.
  std::vector<NetId> last_net_;      // By cell: finds a net's distinct cells without sorting.
  std::vector<std::uint32_t> net_cells_;
  std::vector<double> scratch_;
};

/// For one placement. Keep an Evaluator to score many.
Cost evaluate(const Design& design);

}  // namespace wireloom::cost
