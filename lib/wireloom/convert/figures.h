#pragma once

#include <optional>
#include <string>

#include "wireloom/base/json.h"
#include "wireloom/convert/chip_names.h"
#include "wireloom/netlist/design.h"

namespace wireloom::convert {

/// A design's size and wirelength, as its own files have them.
struct Figures {
  NodeCounts nodes;
  std::size_t nets = 0;
  std::size_t net_pins = 0;
  std::size_t largest_net = 0;
  double weight_sum = 0;

  /// Weighted half perimeters, without unplaced ports. Nothing if a net has an unplaced macro or
  /// cell.
  std::optional<double> wirelength_um = 0;

  Size canvas_um;
  double macro_area_um2 = 0;
  double cell_area_um2 = 0;
  double utilization = 0;  ///< The share of the canvas under macros and cells.
};

Figures measure(const Chip& chip, const Poses& poses, const Rect& canvas);
Figures measure(const Design& design);

void add_to_json(const Figures& figures, Json& object);

/// One line for a person.
std::string describe(const Figures& figures);

}  // namespace wireloom::convert
