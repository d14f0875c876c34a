#pragma once

#include <map>
#include <vector>

#include "wireloom/base/tally.h"
#include "wireloom/convert/chip_names.h"
#include "wireloom/netlist/design.h"

namespace wireloom::convert {

constexpr NodeId kNoNode = UINT32_MAX;

/// The rates of a hard and of a soft blockage in a Design.
constexpr double kHardRate = 0.99;
constexpr double kSoftRate = 0.1;

/// The inverse of drawn_as() and flips_of().
constexpr Orientation real_orientation(Orientation in_netlist, Orientation drawn) {
  return is_quarter_turn(in_netlist) ? in_netlist
                                     : flipped(drawn, static_cast<unsigned>(in_netlist));
}

/// A chip's ports, macros and cells as the nodes of a netlist, in Circuit Training's order.
struct Nodes {
  Design design;  ///< No nets yet, and of the settings only the canvas and its origin.
  Xy origin;

  /// By instance: its macro, cell or single port, else kNoNode. A chip's port has its own index.
  std::vector<NodeId> of_instance;
  /// The ports that stand for pins of pads and covers, by instance and pin.
  std::map<std::pair<std::uint32_t, std::uint32_t>, NodeId> of_pad_pin;
  /// By library pin: its node's distance from its macro's.
  std::vector<std::uint32_t> pin_step;
  /// By port node, from its place on the canvas to the real one. Nothing if it has none.
  std::vector<std::optional<Point>> port_offset_um;

  std::size_t fillers_left_out = 0;
  Tally renamed;

  /// The port, cell or macro pin at the end of a net.
  [[nodiscard]] NodeId at(Connection connection) const;
};

Nodes make_nodes(const Chip& chip, const Rect& canvas);

/// The point `share` of the way around a box, anticlockwise from its lower left corner.
Point around_edge(const Box& box, double share);

}  // namespace wireloom::convert
