#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/chip/chip.h"
#include "wireloom/route/grid.h"

namespace wireloom::route {

/// A point of a net's route: a gcell on one layer. It is joined to its parent either by a straight
/// wire on that layer, or by a stack of vias within the gcell.
struct RouteNode {
  Gcell cell;
  std::uint8_t level = 0;    ///< Into Routes::layers.
  std::uint32_t parent = 0;  ///< Among the nodes of its net. The first node is its own.

  bool operator==(const RouteNode&) const = default;
};

/// A wire between the centres of two gcells, or a stack of vias.
struct Segment {
  chip::Xy from;
  chip::Xy to;
  chip::LayerId from_layer = 0;
  chip::LayerId to_layer = 0;

  [[nodiscard]] bool is_via() const { return from_layer != to_layer; }
};

/// The global routes of a chip's signal nets. Each is a tree whose first node is at the driver's
/// pin, and whose other nodes follow their parents. A net of fewer than two pins has no nodes.
struct Routes {
  Grid grid;
  std::vector<chip::LayerId> layers;  ///< All routing layers, from the bottom up.
  std::vector<std::uint32_t> start;   ///< By net and one more, into `nodes`.
  std::vector<RouteNode> nodes;
  /// By the number of a connection: the node of its net that is in the pin's gcell and on the pin's
  /// layer, or chip::kNone. Pins may share one. The wire from there to the pin is not in the route.
  std::vector<std::uint32_t> pin_nodes;

  [[nodiscard]] std::span<const RouteNode> operator[](NetId net) const {
    return {nodes.data() + start[net], nodes.data() + start[net + 1]};
  }

  /// From the parent of one of the net's nodes to that node.
  [[nodiscard]] Segment segment(NetId net, const RouteNode& node) const {
    const RouteNode& parent = nodes[start[net] + node.parent];
    return {grid.centre(parent.cell), grid.centre(node.cell), layers[parent.level],
            layers[node.level]};
  }

  /// One for each node but the first.
  [[nodiscard]] std::vector<Segment> segments(NetId net) const {
    std::vector<Segment> result;
    for (std::uint32_t node = start[net] + 1; node < start[net + 1]; ++node) {
      result.push_back(segment(net, nodes[node]));
    }
    return result;
  }
};

}  // namespace wireloom::route
