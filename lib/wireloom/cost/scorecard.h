#pragma once

#include <span>
#include <string>
#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"
#include "wireloom/cost/legality.h"
#include "wireloom/cost/proxy_cost.h"

namespace wireloom::cost {

constexpr int kScorecardVersion = 1;

/// All that is known about one placement, including what makes two scores comparable.
struct Scorecard {
  std::string placement;  ///< Its file.
  Cost cost;
  Weights weights;
  Settings settings;
  Legality legality;
  std::size_t cells_outside = 0;     ///< Standard cells that are not fixed, and pass an edge.
  std::size_t missing_rows = 0;      ///< Placed nodes that the .plc says nothing about.
  bool cut_off = false;              ///< The .plc lacks rows although its header counts every node.
  bool ignores_orientation = false;  ///< The orientations in the .plc were not used.
  std::string netlist_hash;          ///< Empty until the caller sets it, from hash_netlist().
  std::string fixed_hash;            ///< Of the ports and fixed nodes, with their positions.
  std::string missing_hash;          ///< Of the nodes counted in missing_rows.
};

/// Of names, sizes, pins and nets, not of the file or positions.
std::string hash_netlist(const Netlist& netlist);

/// Scores many placements of one netlist, which it borrows.
class Scorer {
 public:
  Scorer(const Netlist& netlist, const Weights& weights);

  /// `listed` are the nodes that have a row in the .plc. `floating` is empty, or marks the ports
  /// that a placer may move.
  Scorecard score(std::string name, const Placement& placement, const Settings& settings,
                  std::span<const NodeId> listed, std::span<const std::uint8_t> floating = {});

 private:
  const Netlist& netlist_;
  Weights weights_;
  Evaluator evaluator_;
};

/// The keys `wirelength`, `wirelength_cost`, `density_cost`, `congestion_cost` and `proxy_cost`.
Json to_json(const Cost& cost, const Weights& weights);
Json to_json(const Scorecard& card);

void write_table(OutputFile& out, std::span<const Scorecard> cards);

/// "0.5902 (wirelength 0.0561, density 0.3783, congestion 0.6898)"
std::string describe(const Cost& cost, const Weights& weights);

}  // namespace wireloom::cost
