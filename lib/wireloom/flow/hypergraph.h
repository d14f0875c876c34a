#pragma once

#include "wireloom/netlist/floorplan.h"
#include "wireloom/partition/hypergraph.h"

namespace wireloom::flow {

/// A design's ports, macros and cells, in the netlist's order, and the nets that join two or more.
struct NamedHypergraph {
  partition::Hypergraph hypergraph;
  StringList names;
};

/// `true_nets`, whose nodes are those vertices, replace the netlist's if given. With `by_area` a
/// vertex weighs its area in multiples of the smallest, else 1. Weights are whole and at least 1.
NamedHypergraph make_hypergraph(const Netlist& netlist, const PinNets* true_nets, bool by_area);

}  // namespace wireloom::flow
