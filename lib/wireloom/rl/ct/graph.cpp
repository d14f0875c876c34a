#include "wireloom/rl/ct/graph.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "wireloom/netlist/grid.h"

namespace wireloom::rl::ct {
namespace {

// Circuit Training pads to these sizes. Here they only scale the metadata.
constexpr double kNodeScale = 5000;
constexpr double kEdgeScale = 70000;
constexpr double kGridScale = 128;
constexpr double kRouteScale = 1000;

constexpr std::uint32_t kAbsent = std::numeric_limits<std::uint32_t>::max();

// On the canvas's edge if the cell touches it.
Point port_cluster_um(const Grid& grid, int cell) {
  const auto along = [](const GridAxis& axis, int index) {
    if (index == 0) return 0.0;
    return index == axis.count - 1 ? axis.count * axis.pitch_um : axis.centre_um(index);
  };
  return {along(grid.x, cell % grid.x.count), along(grid.y, cell / grid.x.count)};
}

// Returns the graph's node for each of the netlist's that is no pin.
std::vector<std::uint32_t> add_nodes(const Design& design, double span_um, Graph& graph) {
  const Netlist& netlist = design.netlist;
  const Grid grid(design.settings.canvas_um, design.settings.grid);
  const auto share = [&](double length_um) { return static_cast<float>(length_um / span_um); };
  std::vector<std::uint32_t> index(netlist.node_count(), kAbsent);
  std::map<int, std::vector<NodeId>> ports_of_cell;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    const bool placed = design.placement.is_placed(node);
    const Point at =
        placed ? design.placement.centre_um[node] : design.settings.canvas_box_um().centre();
    if (netlist.kind[node] == NodeKind::kPort && placed) {
      ports_of_cell[grid.cell_of(at)].push_back(node);
    }
    if (!has_area(netlist.kind[node])) continue;
    const bool hard = netlist.kind[node] == NodeKind::kHardMacro;
    const Size size = hard ? netlist.size_um[node] : Size{};
    index[node] = graph.nodes.size();
    graph.nodes.push_back({share(at.x), share(at.y), share(size.width), share(size.height),
                           hard ? 1.0F : 0.0F, hard ? 0.0F : 1.0F, 0,
                           design.placement.fixed[node] != 0 ? 1.0F : 0.0F});
  }
  for (const auto& [cell, ports] : ports_of_cell) {
    for (const NodeId port : ports) index[port] = graph.nodes.size();
    const Point at = port_cluster_um(grid, cell);
    graph.nodes.push_back({share(at.x), share(at.y), 0, 0, 0, 0, 1, 1});
  }
  return index;
}

// Returns the sum of the weights before they are scaled.
double add_edges(const Netlist& netlist, const std::vector<std::uint32_t>& index, Graph& graph) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> weight_of;
  double total = 0;
  for (NetId net = 0; net < netlist.net_count(); ++net) {
    const std::uint32_t driver = index[netlist.owner[netlist.net(net)[0]]];
    if (driver == kAbsent || netlist.net_weight[net] <= 0) continue;
    for (const NodeId pin : netlist.net(net).subspan(1)) {
      const std::uint32_t sink = index[netlist.owner[pin]];
      if (sink == kAbsent || sink == driver) continue;
      weight_of[std::minmax(driver, sink)] += netlist.net_weight[net];
      total += netlist.net_weight[net];
    }
  }
  for (const auto& [ends, weight] : weight_of) {
    const double scaled = weight / (total / weight_of.size() + 1e-6);
    graph.edges.push_back({ends.first, ends.second, static_cast<float>(scaled)});
  }
  return total;
}

}  // namespace

Graph observe(const Design& design, std::span<const NodeId> order) {
  const Settings& settings = design.settings;
  const Size canvas = settings.canvas_um;
  const double span_um = canvas.width + canvas.height;
  Graph graph;
  graph.grid = settings.grid;
  graph.cell = {canvas.width / graph.grid.columns / span_um,
                canvas.height / graph.grid.rows / span_um};
  const std::vector<std::uint32_t> index = add_nodes(design, span_um, graph);
  const double total_weight = add_edges(design.netlist, index, graph);
  for (const NodeId macro : order) graph.order.push_back(index[macro]);

  const auto count = [&](Graph::Feature kind) {
    return std::ranges::count_if(graph.nodes, [&](const auto& node) { return node[kind] != 0; });
  };
  // Circuit Training takes the macros' horizontal use of routes for the vertical too.
  const std::array metadata = {total_weight / kEdgeScale,
                               count(Graph::kHard) / kNodeScale,
                               count(Graph::kSoft) / kNodeScale,
                               count(Graph::kPort) / kNodeScale,
                               settings.routes.horizontal * canvas.height / kRouteScale,
                               settings.routes.vertical * canvas.width / kRouteScale,
                               settings.macro_routes.horizontal * canvas.height / kRouteScale,
                               settings.macro_routes.horizontal * canvas.width / kRouteScale,
                               graph.grid.columns / kGridScale,
                               graph.grid.rows / kGridScale,
                               canvas.width / span_um,
                               canvas.height / span_um};
  std::ranges::copy(metadata, graph.metadata.begin());
  return graph;
}

}  // namespace wireloom::rl::ct
