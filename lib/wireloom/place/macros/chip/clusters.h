#pragma once

#include <span>
#include <vector>

#include "wireloom/place/chip_model.h"

namespace wireloom::place {

/// Sorts the loose cells into about `count` clusters of tightly connected ones. If they are
/// placed, short nets tie them more than long ones. Returns the cluster by instance, or kNone.
std::vector<std::uint32_t> cluster_cells(const Chip& chip, const Poses& poses, const PinNets& nets,
                                         std::uint32_t count, std::uint64_t seed, int threads);

/// A design with clusters in place of its cells. Its nodes are the macros to be placed, the ports
/// to be placed, the clusters, and last one at (0, 0) that has all the fixed pins.
struct ClusteredChip {
  std::vector<chip::PortId> ports;
  NodeId first_port = 0;
  NodeId first_cluster = 0;
  NodeId anchor = 0;
  std::vector<Size> size_um;
  std::vector<NodeId> node_of;  ///< By node of the ChipModel.
  std::vector<Xy> offset;       ///< By instance: of a cell's corner from its cluster's centre.
  PinNets nets;                 ///< Those that run alike are merged.

  /// Cells that `poses` has placed keep their arrangement within their cluster. `flat` is over the
  /// nodes of `model`.
  ClusteredChip(const Chip& chip, const Poses& poses, const ChipModel& model, const PinNets& flat,
                std::span<const InstanceId> macros, std::span<const std::uint32_t> cluster_of);
};

}  // namespace wireloom::place
