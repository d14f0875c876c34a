#include "wireloom/group/ungroup.h"

#include <fmt/format.h>

#include "wireloom/base/error.h"
#include "wireloom/netlist/matching.h"

namespace wireloom::group {

void ungroup(const Design& clustered, const ClusterMap& map, Design& flat) {
  const Size theirs = clustered.settings.canvas_um;
  const Size ours = flat.settings.canvas_um;
  if (!is_same_canvas(theirs, ours)) {
    throw UsageError(fmt::format(
        "the clusters were placed on a canvas of {} x {}, but the flat design's is {} x {} (see "
        "--canvas)",
        theirs.width, theirs.height, ours.width, ours.height));
  }
  Placement& placement = flat.placement;
  for (NodeId node = 0; node < flat.netlist.node_count(); ++node) {
    const NodeKind kind = flat.netlist.kind[node];
    const bool stays = placement.is_placed(node) && !is_movable(flat.netlist, placement, node);
    if (kind == NodeKind::kPin || stays || !clustered.placement.is_placed(map[node])) continue;
    placement.centre_um[node] = clustered.placement.centre_um[map[node]];
    if (kind != NodeKind::kHardMacro) continue;
    placement.orientation[node] = clustered.placement.orientation[map[node]];
  }
}

}  // namespace wireloom::group
