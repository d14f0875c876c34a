#pragma once

#include <span>
#include <vector>

#include "wireloom/netlist/floorplan.h"

namespace wireloom::rl {

/// MaskPlace's wire mask (Lai et al., 2022): how much a macro at each position would lengthen its
/// nets, given the pins that have a position. It never changes, so threads share one.
class WireMap {
 public:
  WireMap(PinNets nets, std::size_t nodes);

  /// Of the weighted half perimeters, in microns, from `macro` being unplaced to it being at each
  /// position of `xs` by `ys`. A half perimeter is a width plus a height, so the growth at
  /// (xs[i], ys[j]) is what this writes to xs[i] plus what it writes to ys[j].
  void grow(NodeId macro, const Placement& placement, std::span<double> xs,
            std::span<double> ys) const;

 private:
  PinNets nets_;
  std::vector<std::vector<NetId>> nets_of_;  // By node.
};

}  // namespace wireloom::rl
