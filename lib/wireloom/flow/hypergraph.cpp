#include "wireloom/flow/hypergraph.h"

#include <utility>

namespace wireloom::flow {
namespace {

partition::Weight whole_weight(double weight) {
  return std::llround(std::clamp<double>(weight, 1, INT32_MAX));
}

}  // namespace

NamedHypergraph make_hypergraph(const Netlist& netlist, const PinNets* true_nets, bool by_area) {
  NamedHypergraph result;
  partition::Hypergraph& graph = result.hypergraph;
  double smallest = std::numeric_limits<double>::infinity();
  for (const Size size : netlist.size_um) {
    if (size.area() > 0) smallest = std::min(smallest, size.area());
  }
  std::vector<partition::VertexId> vertex_of(netlist.node_count());
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPin) continue;
    vertex_of[node] = graph.vertex_count();
    graph.vertex_weights.push_back(by_area ? whole_weight(netlist.size_um[node].area() / smallest)
                                           : 1);
    result.names.push_back(netlist.name[node]);
  }
  const bool own = true_nets == nullptr;
  const std::vector<std::uint32_t>& start = own ? netlist.net_start : true_nets->start;
  std::vector<NetId> last_net(graph.vertex_count(), UINT32_MAX);
  std::vector<partition::VertexId> pins;
  for (NetId net = 0; net + 1 < start.size(); ++net) {
    pins.clear();
    for (std::uint32_t pin = start[net]; pin < start[net + 1]; ++pin) {
      const partition::VertexId vertex =
          own ? vertex_of[netlist.owner[netlist.net_nodes[pin]]] : true_nets->node[pin];
      if (std::exchange(last_net[vertex], net) != net) pins.push_back(vertex);
    }
    if (pins.size() > 1)
      graph.add_net(pins, whole_weight(own ? netlist.net_weight[net] : true_nets->weight[net]));
  }
  return result;
}

}  // namespace wireloom::flow
