#include "wireloom/place/cells/problem.h"

#include "wireloom/cost/terminals.h"

namespace wireloom::place {

PinNets pin_nets_of(const Netlist& netlist) {
  const cost::TerminalNets merged(netlist);
  PinNets nets;
  for (NetId net = 0; net < merged.net_count(); ++net) {
    for (const cost::TerminalId id : merged.net(net)) {
      nets.add_pin(merged.terminals[id].node, merged.terminals[id].offset_um);
    }
    nets.end_net(merged.weight[net]);
  }
  return nets;
}

CellProblem make_objects(std::span<const Size> size_um, const Placement& placement,
                         const PinNets& nets, std::span<const std::uint8_t> moves) {
  CellProblem problem;
  std::vector<std::uint32_t> object_of(moves.size());
  for (NodeId node = 0; node < moves.size(); ++node) {
    if (moves[node] == 0) continue;
    object_of[node] = problem.object_count();
    problem.node.push_back(node);
    problem.size_um.push_back(size_um[node]);
    problem.centre_um.push_back(placement.centre_um[node]);
  }
  problem.solid.resize(problem.object_count());
  for (NetId net = 0; net < nets.net_count(); ++net) {
    const auto first = nets.node.begin() + nets.start[net];
    const auto end = nets.node.begin() + nets.start[net + 1];
    if (nets.weight[net] <= 0) continue;
    if (std::none_of(first, end, [&](NodeId node) { return moves[node] != 0; })) continue;
    for (std::uint32_t pin = nets.start[net]; pin < nets.start[net + 1]; ++pin) {
      const NodeId node = nets.node[pin];
      const Point offset = turned(nets.offset_um[pin], placement.orientation[node]);
      if (moves[node] != 0) {
        problem.nets.add_pin(object_of[node], offset);
      } else if (placement.is_placed(node)) {
        problem.nets.add_pin(problem.anchor(), placement.centre_um[node] + offset);
      }
    }
    problem.nets.end_net(nets.weight[net]);
    problem.net.resize(problem.nets.net_count(), net);
  }
  return problem;
}

CellProblem make_problem(const Design& design, const PinNets& nets,
                         const std::vector<std::uint8_t>& moves) {
  const Netlist& netlist = design.netlist;
  const Placement& placement = design.placement;
  std::vector<Size> size_um(netlist.node_count());
  for (NodeId node = 0; node < netlist.node_count(); ++node)
    size_um[node] = footprint_um(netlist, design.settings, node);
  CellProblem problem = make_objects(size_um, placement, nets, moves);
  problem.region_um = design.settings.canvas_box_um();
  problem.obstacles = design.settings.blockages;
  for (std::uint32_t object = 0; object < problem.object_count(); ++object)
    problem.solid[object] = netlist.kind[problem.node[object]] == NodeKind::kHardMacro ? 1 : 0;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (moves[node] == 0 && has_area(netlist.kind[node]) && placement.is_placed(node))
      problem.obstacles.push_back({Box::around(placement.centre_um[node], size_um[node]), 1});
  }
  return problem;
}

std::vector<std::uint8_t> moving_nodes(const Design& design, bool macros) {
  std::vector<std::uint8_t> moves(design.netlist.node_count());
  for (NodeId node = 0; node < moves.size(); ++node) {
    const NodeKind kind = design.netlist.kind[node];
    const bool free = design.placement.fixed[node] == 0 && (macros || kind != NodeKind::kHardMacro);
    moves[node] = has_area(kind) && (free || !design.placement.is_placed(node)) ? 1 : 0;
  }
  return moves;
}

void store_centres(const CellProblem& problem, Placement& placement) {
  for (std::uint32_t object = 0; object < problem.object_count(); ++object) {
    placement.centre_um[problem.node[object]] = problem.centre_um[object];
  }
}

}  // namespace wireloom::place
