#pragma once

#include <vector>

#include "wireloom/route/pin_table.h"

namespace wireloom::route {

/// How many wires may cross each edge between two gcells, counted as OpenROAD counts them.
struct Capacities {
  /// By level and gcell: the edge to the right, or upward on a vertical layer. Empty for a layer
  /// that is not routed on.
  std::vector<std::vector<std::uint16_t>> by_layer;
  std::vector<std::int32_t> by_edge;  ///< Over all layers, by Grid::edge().
};

/// What of a chip takes tracks away, as far as that is known without a placement.
/// Borrows its arguments.
class CapacityModel {
 public:
  CapacityModel(const chip::Chip& chip, const LayerStack& stack, const PinTable& pins);

  [[nodiscard]] Capacities capacities(const chip::Poses& poses, int threads) const;

 private:
  /// A master's shapes on one layer.
  struct MasterShapes {
    std::vector<chip::Rect> exact;  ///< Pins, and the obstructions of cells and pads.
    std::vector<chip::Rect> grown;  ///< A macro's obstructions, which are given room.
  };
  class LayerTracks;

  void add_master(chip::MasterId master);
  void block_instances(int level, const chip::Poses& poses, LayerTracks& tracks) const;
  void block_supplies(int level, LayerTracks& tracks) const;
  void add_pin_access(const chip::Poses& poses, Capacities& capacities) const;
  [[nodiscard]] chip::Rect grown(int level, const chip::Rect& rect) const;

  const chip::Chip& chip_;
  const LayerStack& stack_;
  const PinTable& pins_;
  std::vector<std::vector<MasterShapes>> shapes_;  ///< By level and master.
  std::vector<chip::Connection> macro_pins_;       ///< And those of pads.
};

/// The tracks of a layer that lead from a gcell to the next, before anything blocks them.
int track_count(const Grid& grid, const StackLayer& layer, Gcell cell);

}  // namespace wireloom::route
