#pragma once

#include <optional>
#include <vector>

#include "wireloom/netlist/geometry.h"

namespace wireloom::place {

/// The free part of a frame, as all the largest boxes that fit into it. Each call takes time in
/// proportion to their number, so packing thousands of macros stays quick.
class FreeBoxes {
 public:
  /// Boxes that are narrower or lower than `least` are forgotten. Overlaps of `slack_um` do not
  /// count.
  FreeBoxes(const Box& frame, Size least, double slack_um)
      : boxes_{frame}, least_(least), slack_um_(slack_um) {}

  void take(const Box& taken);

  /// The centre within `range` that is nearest to `target`, at which something of this size is in
  /// the free part. Distances along y count `y_weight` times.
  [[nodiscard]] std::optional<Point> nearest(Size size, const Box& range, Point target,
                                             double y_weight = 1) const;

 private:
  std::vector<Box> boxes_;
  Size least_;
  double slack_um_;
};

}  // namespace wireloom::place
