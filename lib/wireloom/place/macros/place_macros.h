#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/comm/communicator.h"
#include "wireloom/cost/physical_rules.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/device/device.h"
#include "wireloom/netlist/design.h"

namespace wireloom::place {

struct MacroOptions {
  cost::Weights weights;
  double effort = 5;                   ///< Thousands of moves for each movable node and chain.
  std::optional<double> time_limit_s;  ///< If set, it counts instead of the effort.
  double seconds_spent = 0;            ///< Of that limit, before the call.
  std::optional<int> chains;           ///< 4, or under a time limit one for each thread.
  bool flip = true;
  bool from_scratch = false;  ///< Ignore where the movable nodes are.
  std::uint64_t seed = 1;
  int threads = 1;
  device::Device* device = nullptr;  ///< Anneals all of a rank's chains at once, 128 by default.

  /// Set for the physical mode, which obeys these rules and aims at a floorplan that routes.
  const cost::PhysicalRules* rules = nullptr;
  double cell_density = 0.8;        ///< There, the density at which the cells will be placed.
  double periphery_weight = 0.005;  ///< There, the cost of having all macro area at the centre.

  comm::Communicator* ranks = &comm::Communicator::solo();  ///< All must make the same call.
  std::optional<std::string> checkpoint;  ///< A file that the search keeps up to date.
  bool resume = false;                    ///< Go on from that file if it exists.
};

struct CurvePoint {
  double seconds;
  std::uint64_t moves;
  double cost;  ///< Of the leading chain, which is still hot until the end.
};

struct MacroResult {
  cost::Cost cost;  ///< What cost::evaluate() gives for the design.
  std::uint64_t moves_evaluated = 0;
  int chains = 0;
  std::vector<CurvePoint> curve = {};
};

/// Places all movable macros and cells of `design` legally, for a low proxy cost. Outside the
/// physical mode a legal placement is never made worse. If `monitor` asks to stop, the result is
/// the best so far. Throws a CheckFailure that says why if the macros do not fit.
MacroResult place_macros(Design& design, const MacroOptions& options,
                         Monitor& monitor = Monitor::silent());

}  // namespace wireloom::place
