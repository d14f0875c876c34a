#pragma once

#include <vector>

#include "wireloom/chip/chip.h"
#include "wireloom/route/grid.h"

namespace wireloom::route {

/// A routing layer, as the router sees it.
struct StackLayer {
  chip::LayerId id = 0;
  bool vertical = false;
  chip::Tracks tracks;  ///< In its own direction. Several patterns count as one even one.
  double adjustment = 0;
  bool has_wide_via = false;  ///< Its via upward nearly fills a pitch.
};

struct LevelRange {
  int lowest = 0;
  int highest = 0;

  [[nodiscard]] bool holds(int level) const { return level >= lowest && level <= highest; }
};

/// The routing layers and the grid, chosen by the rules of OpenROAD's global router.
struct LayerStack {
  static constexpr int kMaxLayers = 32;
  static constexpr int kMaxGcellsAlongSide = 16'000;

  Grid grid;
  std::vector<StackLayer> layers;  ///< By level.
  LevelRange signal;               ///< Only these have capacity.
  LevelRange clock;                ///< Of the trunks of clock trees.
  chip::Length unit = 1;           ///< Of OpenROAD's database, and so of guides.
};

/// Throws an InputError if the design has no routing layers in both directions, or passes a limit.
LayerStack layer_stack(const chip::Chip& chip);

}  // namespace wireloom::route
