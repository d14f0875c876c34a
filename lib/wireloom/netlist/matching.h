#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "wireloom/netlist/floorplan.h"

// Holding what another file says against a design.

namespace wireloom {

/// A netlist's nodes other than pins, by name.
class NodeFinder {
 public:
  explicit NodeFinder(const Netlist& netlist);

  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;

 private:
  NameTable names_;
  std::vector<NodeId> nodes_;
};

/// Whether two files mean one canvas, although a header may have rounded it to three decimals.
bool is_same_canvas(Size a_um, Size b_um);

/// Throws an InputError if the floorplan states another canvas.
void require_canvas(const Floorplan& floorplan, Size canvas_um);

}  // namespace wireloom
