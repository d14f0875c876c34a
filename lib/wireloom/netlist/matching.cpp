#include "wireloom/netlist/matching.h"

#include <fmt/format.h>

#include <cmath>

#include "wireloom/base/error.h"

namespace wireloom {

NodeFinder::NodeFinder(const Netlist& netlist) {
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPin) continue;
    if (names_.intern(netlist.name[node]) == nodes_.size()) nodes_.push_back(node);
  }
}

std::optional<NodeId> NodeFinder::find(std::string_view name) const {
  const std::optional<std::uint32_t> id = names_.find(name);
  return id ? std::optional(nodes_[*id]) : std::nullopt;
}

bool is_same_canvas(Size a_um, Size b_um) {
  constexpr double kRoundingUm = 1e-3;
  return std::abs(a_um.width - b_um.width) <= kRoundingUm &&
         std::abs(a_um.height - b_um.height) <= kRoundingUm;
}

void require_canvas(const Floorplan& floorplan, Size canvas_um) {
  const Size stated = floorplan.canvas_um.value_or(canvas_um);
  if (is_same_canvas(stated, canvas_um)) return;
  throw InputError({floorplan.file},
                   fmt::format("the floorplan is for a canvas of {} x {}, not {} x {}",
                               stated.width, stated.height, canvas_um.width, canvas_um.height));
}

}  // namespace wireloom
