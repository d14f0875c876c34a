#pragma once

#include <span>
#include <string>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/cost/move_model.h"
#include "wireloom/netlist/design.h"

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

}  // namespace wireloom::rl
