#pragma once

#include <span>
#include <string>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/netlist/design.h"
#include "wireloom/rl/checkpoint.h"

namespace wireloom::rl {

/// A design to learn on.
struct Task {
  Task(Design given, std::string file_name);

  Design design;
  std::string name;
  std::string hash;           ///< Of the netlist, the placement and the settings.
  std::vector<NodeId> order;  ///< The user's own order of the macros, or empty.
};

/// In the netlist's order.
std::vector<NodeId> movable_macros(const Design& design);

/// Reads names, one a line, of which those of movable hard macros count. All must be there.
std::vector<NodeId> read_node_order(InputFile file, const Design& design);

/// The poses of all macros and cells, and back. The way back leaves fixed nodes as they are.
std::vector<cost::Pose> poses_of(const Netlist& netlist, const Placement& placement);
Placement placement_of(const Design& design, std::span<const cost::Pose> poses);

/// Whether there is one for each macro and cell, with no quarter turn that the design lacks.
bool poses_suit(const Design& design, std::span<const cost::Pose> poses);

/// Orders the macros, and gives every node a position. Throws a CheckFailure that names a macro
/// that fits nowhere.
Stage first_stage(const Task& task, const Rules& rules, NodeOrder order, std::uint64_t seed);

/// Throws an InputError unless the stage, which came from a file or a server, is one of `task`.
void check_stage(const Task& task, const Stage& stage);

/// Fits the thresholds of the smoothed cost to that placement.
void fit_thresholds(const Design& design, const Rules& rules, std::span<const cost::Pose> poses,
                    Stage& stage);

/// Low heat keeps the clusters' short wires. Only high heat lets a crowd of them make way.
enum class Heat : std::uint8_t { kLow, kHigh };

/// Anneals the clusters alone. It never makes a legal placement worse, and ends early on a stop
/// request.
Finished finish(const Design& design, Placement placement, const cost::Weights& weights,
                int moves_per_cluster, Heat heat, std::uint64_t seed,
                const Monitor& monitor = Monitor::silent());

/// Places the clusters from nothing, as Circuit Training does; with `mixed` the hard macros too.
void place_clusters(Design& design, CellPlacer placer, bool mixed);

}  // namespace wireloom::rl
