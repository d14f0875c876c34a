#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "wireloom/generate/circuit.h"

namespace wireloom::generate {

Netlist cluster_circuit(const Netlist& flat, const std::vector<Module>& modules) {
  const NodeId first_cell = flat.node_count() - modules.back().end;
  Netlist result;
  result.soft_macro_bloat = kClusterBloat;
  std::vector<NodeId> target(flat.node_count());  // What a net reaches in place of each node.
  for (NodeId node = 0; node < first_cell; ++node) {
    target[node] =
        result.add_node(flat.name[node], flat.kind[node], flat.size_um[node], flat.ref_name[node]);
    result.owner[node] = flat.owner[node];
    result.offset_um[node] = flat.offset_um[node];
  }
  for (std::size_t i = 0; i < modules.size(); ++i) {
    double area_um2 = 0;
    for (NodeId cell = modules[i].begin; cell < modules[i].end; ++cell) {
      area_um2 += flat.size_um[first_cell + cell].area();
    }
    const double side = std::round(std::sqrt(area_um2 * kClusterBloat) * 1000) / 1000;
    const std::string name = fmt::format("{}{}", kSoftMacroPrefix, i);
    const NodeId input =
        result.add_pin(name + "/Pinput", result.add_node(name, NodeKind::kSoftMacro, {side, side}));
    std::fill_n(&target[first_cell + modules[i].begin], modules[i].size(), input);
  }

  // A cluster's nets with equal sinks become one, whose weight counts them.
  std::map<std::pair<NodeId, std::vector<NodeId>>, int> nets;
  for (NetId net = 0; net < flat.net_count(); ++net) {
    const NodeId driver = target[flat.net(net)[0]];
    if (driver == 0 && flat.kind[0] == NodeKind::kPort) continue;
    std::vector<NodeId> sinks;
    for (const NodeId sink : flat.net(net)) {
      if (target[sink] != driver) sinks.push_back(target[sink]);
    }
    std::sort(sinks.begin(), sinks.end());
    sinks.erase(std::unique(sinks.begin(), sinks.end()), sinks.end());
    if (!sinks.empty()) ++nets[{driver, std::move(sinks)}];
  }
  for (const auto& [ends, count] : nets) {
    NodeId driver = ends.first;
    if (driver >= first_cell) {
      const NodeId macro = result.owner[driver];
      driver = result.add_pin(
          fmt::format("{}/Poutput_{}_{}", result.name[macro],
                      ends.second.size() == 1 ? "single" : "multi", result.net_count()),
          macro);
    }
    result.add_net(driver, ends.second, count);
  }
  return result;
}

}  // namespace wireloom::generate
