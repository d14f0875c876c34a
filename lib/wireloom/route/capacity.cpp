#include "wireloom/route/capacity.h"

#include <cmath>

#include "wireloom/base/threads.h"
#include "wireloom/route/straps.h"

namespace wireloom::route {
namespace {

// Far above any real layer, and leaves room for the access to pins.
constexpr int kMostTracks = 30'000;

chip::Rect transposed(const chip::Rect& rect) { return {rect.y0, rect.x0, rect.y1, rect.x1}; }

// What two lists of rectangles both cover.
std::vector<chip::Rect> common_parts(std::span<const chip::Rect> a, std::span<const chip::Rect> b) {
  std::vector<chip::Rect> parts;
  for (const chip::Rect& one : a) {
    for (const chip::Rect& other : b) {
      if (overlap(one, other)) parts.push_back(intersection(one, other));
    }
  }
  return parts;
}

}  // namespace

int track_count(const Grid& grid, const StackLayer& layer, Gcell cell) {
  if (layer.vertical ? cell.y + 1 == grid.rows : cell.x + 1 == grid.columns) return 0;
  const chip::Rect rect = layer.vertical ? grid.rect(cell) : transposed(grid.rect(cell));
  const auto before = [&](chip::Length bound) {
    return std::clamp<chip::Length>(chip::ceil_div(bound - layer.tracks.start, layer.tracks.step),
                                    0, layer.tracks.count);
  };
  return std::min<chip::Length>(before(rect.x1) - before(rect.x0), kMostTracks);
}

// The free tracks of one layer. It is seen as if it were vertical: a lane is a column of gcells,
// or a row on a horizontal layer, and a step leads along it.
class CapacityModel::LayerTracks {
 public:
  LayerTracks(const Grid& grid, const StackLayer& layer)
      : layer_(layer),
        view_(layer.vertical ? grid
                             : Grid{transposed(grid.die), grid.side, grid.rows, grid.columns}),
        lane_stride_(layer.vertical ? 1 : grid.columns),
        step_stride_(layer.vertical ? grid.columns : 1),
        free_(grid.size()),
        latest_interval_(grid.size(), chip::kNone) {
    for (int lane = 0; lane < view_.columns; ++lane) {
      lane_tracks_.push_back(track_count(grid, layer, grid.cell(index(lane, 0))));
      for (int step = 0; step + 1 < view_.rows; ++step)
        free_[index(lane, step)] = lane_tracks_[lane];
    }
  }

  // Inner lanes lose all their tracks, and the two outer ones those that the shape covers.
  void block(const chip::Rect& shape, bool is_macro = false) {
    const chip::Rect rect = intersection(layer_.vertical ? shape : transposed(shape), view_.die);
    if (rect.empty()) return;
    const Gcell first = view_.cell_at(rect.low());
    const Gcell last = view_.cell_at(rect.high());
    const int end = std::min(std::max<int>(last.y, first.y + 1), view_.rows - 1);
    for (std::uint16_t lane = first.x; lane <= last.x; ++lane) {
      if (lane != first.x && lane != last.x) {
        for (int step = first.y; step < end; ++step) free_[index(lane, step)] = 0;
        continue;
      }
      chip::Rect part = intersection(rect, view_.rect(Gcell{lane, first.y}));
      // A single track beside a macro is of no use.
      const chip::Length pitch = layer_.tracks.step;
      if (is_macro && lane_tracks_[lane] - chip::ceil_div(part.size().x, pitch) == 1)
        part.x1 += pitch;
      for (int step = first.y; step < end; ++step)
        add_interval(index(lane, step), part.x0, part.x1);
    }
  }

  // Leaves room for wide vias over a macro.
  void halve(const chip::Rect& shape) {
    const chip::Rect rect = layer_.vertical ? shape : transposed(shape);
    const Gcell first = view_.cell_at(rect.low());
    const Gcell last = view_.cell_at(rect.high());
    halved_.resize(free_.size());
    for (int lane = first.x; lane < last.x; ++lane) {
      for (int step = first.y; step < last.y; ++step) halved_[index(lane, step)] = 1;
    }
  }

  std::vector<std::uint16_t> finish() {
    for (std::size_t cell = 0; cell < halved_.size(); ++cell) {
      if (halved_[cell] != 0 && free_[cell] > 1) free_[cell] /= 2;
    }
    subtract_intervals();
    // In single precision, to round as OpenROAD does.
    const float share = 1 - static_cast<float>(layer_.adjustment);
    const int least = share > 0 ? 1 : 0;
    for (std::uint16_t& tracks : free_)
      tracks = tracks == 0 ? 0 : std::clamp(static_cast<int>(tracks * share), least, kMostTracks);
    return std::move(free_);
  }

 private:
  struct Interval {
    chip::Length low;
    chip::Length high;
    std::uint32_t earlier;  // Of the same gcell.
  };

  [[nodiscard]] std::uint32_t index(int lane, int step) const {
    return lane * lane_stride_ + step * step_stride_;
  }

  void add_interval(std::uint32_t cell, chip::Length low, chip::Length high) {
    std::uint32_t& latest = latest_interval_[cell];
    // Most are vias on a strap.
    if (latest != chip::kNone && intervals_[latest].low <= low && high <= intervals_[latest].high)
      return;
    intervals_.push_back({low, high, latest});
    latest = intervals_.size() - 1;
  }

  void subtract_intervals() {
    std::vector<Interval> own;
    for (std::size_t cell = 0; cell < free_.size(); ++cell) {
      if (latest_interval_[cell] == chip::kNone || free_[cell] == 0) continue;
      own.clear();
      for (std::uint32_t at = latest_interval_[cell]; at != chip::kNone; at = own.back().earlier)
        own.push_back(intervals_[at]);
      std::ranges::sort(own, {}, &Interval::low);
      chip::Length blocked = 0;
      chip::Length reached = own[0].low;
      for (const Interval& interval : own) {
        blocked += std::max<chip::Length>(0, interval.high - std::max(interval.low, reached));
        reached = std::max(reached, interval.high);
      }
      free_[cell] -=
          std::min<chip::Length>(free_[cell], chip::ceil_div(blocked, layer_.tracks.step));
    }
  }

  const StackLayer& layer_;
  Grid view_;
  int lane_stride_;
  int step_stride_;
  std::vector<int> lane_tracks_;
  std::vector<std::uint16_t> free_;
  std::vector<std::uint32_t> latest_interval_;
  std::vector<std::uint8_t> halved_;
  std::vector<Interval> intervals_;
};

CapacityModel::CapacityModel(const chip::Chip& chip, const LayerStack& stack, const PinTable& pins)
    : chip_(chip),
      stack_(stack),
      pins_(pins),
      shapes_(stack.layers.size(), std::vector<MasterShapes>(chip.library.masters.size())) {
  std::vector<bool> seen(chip.library.masters.size());
  for (const chip::MasterId master : chip.masters) {
    if (!seen[master]) add_master(master);
    seen[master] = true;
  }
  std::ranges::copy_if(chip.nets.connections, std::back_inserter(macro_pins_), [&](auto end) {
    return !end.is_port() && (is_routed_as_macro(chip.library, chip.masters[end.instance]) ||
                              chip.master_of(end.instance).kind == chip::MasterClass::kPad);
  });
}

void CapacityModel::add_master(chip::MasterId master) {
  const chip::Library& library = chip_.library;
  const auto add = [&](std::span<const chip::Shape> shapes, bool is_grown) {
    for (const auto& [layer, rect] : shapes) {
      const int level = library.layers[layer].level;
      if (!stack_.signal.holds(level)) continue;
      MasterShapes& own = shapes_[level][master];
      (is_grown ? own.grown : own.exact).push_back(rect);
    }
  };
  for (const chip::MasterPin& pin : library.pins_of(master)) add(library.shapes_of(pin), false);
  add(library.detail(master).obstructions, is_routed_as_macro(library, master));

  // A layer is of no use where all its neighbours are blocked.
  const auto [lowest, highest] = stack_.signal;
  for (int level = lowest; level <= highest; ++level) {
    const auto& below = shapes_[level == lowest ? level + 1 : level - 1][master].grown;
    const auto& above = shapes_[level == highest ? level - 1 : level + 1][master].grown;
    std::vector<chip::Rect>& own = shapes_[level][master].grown;
    std::ranges::copy(&below == &above ? below : common_parts(below, above),
                      std::back_inserter(own));
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
  }
}

chip::Rect CapacityModel::grown(int level, const chip::Rect& rect) const {
  const StackLayer& layer = stack_.layers[level];
  const chip::Length room = chip_.library.layers[layer.id].widest_spacing +
                            chip_.settings.macro_extension * stack_.grid.side;
  return rect.grown(layer.vertical ? chip::Xy{room, 0} : chip::Xy{0, room});
}

void CapacityModel::block_instances(int level, const chip::Poses& poses,
                                    LayerTracks& tracks) const {
  const bool halves = stack_.layers[level].has_wide_via && level > 0;
  for (chip::InstanceId id = 0; id < chip_.instance_count(); ++id) {
    const chip::Pose& pose = poses[id];
    if (!has_position(pose.status)) continue;
    const MasterShapes& own = shapes_[level][chip_.masters[id]];
    for (const chip::Rect& rect : own.exact) tracks.block(chip_.placed(id, pose, rect));
    for (const chip::Rect& rect : own.grown)
      tracks.block(grown(level, chip_.placed(id, pose, rect)), true);
    if (!halves) continue;
    for (const chip::Rect& rect : shapes_[level - 1][chip_.masters[id]].grown)
      tracks.halve(grown(level - 1, chip_.placed(id, pose, rect)));
  }
}

void CapacityModel::block_supplies(int level, LayerTracks& tracks) const {
  const chip::LayerId layer = stack_.layers[level].id;
  for (const chip::SupplyNet& net : chip_.supplies) {
    for (const chip::Shape& wire : net.wires) {
      if (wire.layer == layer) tracks.block(wire.rect);
    }
    for (const chip::PlacedVia& via : net.vias) {
      for (const chip::Shape& shape : chip_.library.vias[via.via].shapes) {
        if (shape.layer == layer) tracks.block(turned(shape.rect, via.orientation).moved(via.at));
      }
    }
  }
}

// A macro's own obstructions would else shut its pins in.
void CapacityModel::add_pin_access(const chip::Poses& poses, Capacities& capacities) const {
  const Grid& grid = stack_.grid;
  for (const chip::Connection connection : macro_pins_) {
    const std::optional<Access> access = pins_.access(connection, poses);
    if (!access || !access->side || !stack_.signal.holds(access->level)) continue;
    const bool vertical = stack_.layers[access->level].vertical;
    Gcell cell = grid.cell_at(access->point);
    std::uint16_t& along = vertical ? cell.y : cell.x;
    if (access->side != (vertical ? chip::DieEdge::kTop : chip::DieEdge::kRight)) --along;
    if (along + 1 >= (vertical ? grid.rows : grid.columns)) continue;  // Also from below 0.
    std::uint16_t& tracks = capacities.by_layer[access->level][grid.index(cell)];
    if (tracks < UINT16_MAX) ++tracks;
  }
}

Capacities CapacityModel::capacities(const chip::Poses& poses, int threads) const {
  const bool is_drawn =
      std::ranges::any_of(chip_.supplies, [](const auto& net) { return !net.wires.empty(); });
  const std::vector<chip::Shape> planned =
      is_drawn ? std::vector<chip::Shape>() : planned_power_grid(chip_, poses);
  Capacities result;
  result.by_layer.resize(stack_.layers.size());
  parallel_for(stack_.layers.size(), threads, [&](std::size_t level, int) {
    if (!stack_.signal.holds(level)) return;
    const StackLayer& layer = stack_.layers[level];
    LayerTracks tracks(stack_.grid, layer);
    for (const chip::Blockage& blockage : chip_.blockages) {
      using Kind = chip::Blockage::Kind;
      if (blockage.kind == Kind::kOutsideDie ||
          (blockage.kind == Kind::kRouting && blockage.layer == layer.id))
        tracks.block(chip_.rect(blockage, poses));
    }
    block_instances(level, poses, tracks);
    block_supplies(level, tracks);
    for (const chip::Shape& shape : planned) {
      if (shape.layer == layer.id) tracks.block(shape.rect);
    }
    result.by_layer[level] = tracks.finish();
  });
  add_pin_access(poses, result);
  result.by_edge.resize(stack_.grid.edge_count());
  for (std::size_t level = 0; level < stack_.layers.size(); ++level) {
    const std::vector<std::uint16_t>& tracks = result.by_layer[level];
    const bool vertical = stack_.layers[level].vertical;
    for (std::uint32_t cell = 0; cell < tracks.size(); ++cell)
      result.by_edge[Grid::edge(cell, vertical)] += tracks[cell];
  }
  return result;
}

}  // namespace wireloom::route
