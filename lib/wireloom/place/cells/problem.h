#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/netlist/design.h"
#include "wireloom/netlist/floorplan.h"

namespace wireloom::place {

/// What the cell placers work on: the objects that move, and all else reduced to areas and points.
struct CellProblem {
  Box region_um;
  std::vector<Box> room_um;         ///< Disjoint areas open to the objects; if none, the region.
  std::vector<Blockage> obstacles;  ///< Each takes its rate of the room under it.

  // By object.
  std::vector<NodeId> node;  ///< In the design that the problem was made from.
  std::vector<Size> size_um;
  std::vector<Point> centre_um;     ///< May be kUnplaced.
  std::vector<std::uint8_t> solid;  ///< A hard macro: it fills its outline at any target density.

  /// Over the objects, with offsets as they lie. A pin on anchor() is fixed, at its offset.
  PinNets nets;
  std::vector<NetId> net;  ///< By net: in the nets that the problem was made from.

  [[nodiscard]] std::uint32_t object_count() const { return size_um.size(); }
  [[nodiscard]] std::uint32_t anchor() const { return object_count(); }
};

/// The netlist's nets on its ports, cells and macros, with equal nets merged.
PinNets pin_nets_of(const Netlist& netlist);

/// The objects, which are the nodes marked in `moves`, and their nets. Unplaced nodes that stay
/// drop out of those. The rest of the problem is left to the caller.
CellProblem make_objects(std::span<const Size> size_um, const Placement& placement,
                         const PinNets& nets, std::span<const std::uint8_t> moves);

/// The same with the canvas, where the other placed macros and cells and the blockages are
/// obstacles.
CellProblem make_problem(const Design& design, const PinNets& nets,
                         const std::vector<std::uint8_t>& moves);

/// By node: the cells and soft macros that are not fixed, and the hard ones too if `macros`.
/// Whatever is unplaced moves in any case.
std::vector<std::uint8_t> moving_nodes(const Design& design, bool macros);

void store_centres(const CellProblem& problem, Placement& placement);

}  // namespace wireloom::place
