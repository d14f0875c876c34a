#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/chip/library.h"

// What a flow's Tcl commands say about the steps after placement.

namespace wireloom::chip {

struct LayerRange {
  LayerId lowest = 0;
  LayerId highest = 0;
};

/// For each micron of a wire, or for one via, in the units of the first Liberty library.
struct Parasitics {
  std::optional<double> resistance;
  std::optional<double> capacitance;
};

/// The wires that stand in for routes in one direction: those of a layer, or else with own values.
struct WireModel {
  std::vector<LayerId> layers;  ///< Their mean counts.
  Parasitics own;
};

struct WireModels {
  WireModel horizontal;
  WireModel vertical;
};

enum class DieEdge : std::uint8_t { kLeft, kBottom, kRight, kTop };

/// A stretch of the die's edge, along y for the left and right one.
struct EdgeInterval {
  DieEdge edge = DieEdge::kLeft;
  Length from = INT64_MIN;
  Length to = INT64_MAX;
};

struct PinConstraint {
  std::vector<std::uint32_t> ports;
  std::optional<EdgeInterval> interval;
  bool together = false;  ///< They lie side by side, in their order.
  Location where;
};

/// Pairs of a power and a ground strap that the flow will draw.
struct Straps {
  LayerId layer = 0;
  Length width = 0;
  Length pitch = 0;
  Length offset = 0;   ///< Of the first strap's centre, from the corner of the core or the macro.
  Length spacing = 0;  ///< Between the two of a pair.
  bool follows_rails = false;
  bool over_macros = false;  ///< Else over the core.
};

/// The tracks that a die without any will get.
struct TrackPattern {
  LayerId layer = 0;
  bool vertical = false;
  Length offset = 0;
  Length pitch = 0;
};

struct FlowSettings {
  std::vector<TrackPattern> track_patterns;
  std::optional<LayerRange> signal_layers;
  std::optional<LayerRange> clock_layers;
  std::map<LayerId, double> adjustments;  ///< The share of a layer's tracks that is held back.
  double adjustment = 0;                  ///< Of the other layers.
  int macro_extension = 0;  ///< Gcells by which macros' obstructions grow across the tracks.

  std::map<LayerId, Parasitics> layer_parasitics;  ///< Cut layers stand for their vias.
  WireModels signal_wires;
  WireModels clock_wires;
  std::vector<std::string> dont_use;  ///< Patterns of masters.

  std::vector<PinConstraint> pin_constraints;
  std::vector<EdgeInterval> closed_to_pins;

  std::vector<Straps> straps;
  Xy strap_halo;                             ///< How far the core's straps stay from macros.
  Xy row_halo = {2 * kMicron, 2 * kMicron};  ///< Likewise the rows, once OpenROAD has cut them.
};

}  // namespace wireloom::chip
