#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "wireloom/base/output_file.h"
#include "wireloom/plcserver/session.h"

// What a client can ask about a design beyond its proxy cost.

namespace wireloom::plcserver {

Point cell_centre_um(const Session& session, int cell);

/// -1 if the node is unplaced or its centre is off the canvas.
int cell_of_node(const Session& session, NodeId node);

/// 1 for each of `count` cells from `first` where the node may have its centre. A placed node
/// blocks itself.
std::vector<int> node_mask(Session& session, NodeId node, int first, int count);

/// Hard and soft.
std::vector<NodeId> macro_indices(const Netlist& netlist);

struct Adjacency {
  std::vector<double> matrix;   ///< By rows: the macros, then the port cells.
  std::vector<int> port_cells;  ///< Those that hold a placed port.
};

Adjacency adjacency(const Session& session, bool with_ports);

/// Over both congestion maps: the share of the values above `threshold`, and the mean excess.
std::pair<double, double> congestion_above(Session& session, double threshold);

/// The area shared by pairs of hard macros, as a share of the canvas.
double overlap_cost(const Session& session);

double fake_net_cost(const Session& session);

/// A .plc whose only header is `comments`, which is where the client puts the settings.
void write_bare_plc(OutputFile& out, const Design& design, std::string_view comments);

/// A script for Innovus that puts the placed hard macros where they are on the canvas.
void write_macro_script(OutputFile& out, const Design& design);

}  // namespace wireloom::plcserver
