#include "wireloom/chip/lattice.h"

#include <map>

namespace wireloom::chip {
namespace {

// The densest set of tracks of a layer in its own direction.
const Tracks* densest_tracks(const Chip& chip, LayerId layer) {
  const Tracks* best = nullptr;
  for (const Tracks& tracks : chip.tracks) {
    const bool fits =
        tracks.layer == layer && tracks.vertical == chip.library.layers[layer].vertical;
    if (fits && (best == nullptr || tracks.count > best->count)) best = &tracks;
  }
  return best;
}

// The offset of the low edge that most of the pins, at these distances from it, ask for.
Length favourite_offset(const Tracks& tracks, const std::vector<Length>& distances, Length grid) {
  std::map<Length, int> votes;
  for (const Length distance : distances) {
    const Length offset = tracks.start - distance;
    const Length rounded = nearest_multiple(std::abs(offset), grid) * (offset < 0 ? -1 : 1);
    ++votes[floor_mod(rounded, tracks.step)];
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

}  // namespace

const Tracks* pin_tracks(const Chip& chip, MasterId master, bool along_x) {
  for (const LayerId layer : chip.library.routing_layers()) {
    const Tracks* tracks = densest_tracks(chip, layer);
    if (tracks == nullptr || tracks->vertical != along_x || tracks->step % chip.grid() != 0)
      continue;
    const auto is_on_it = [&](const MasterPin& pin) { return !pin.supply() && pin.layer == layer; };
    if (std::ranges::any_of(chip.library.pins_of(master), is_on_it)) return tracks;
  }
  return nullptr;
}

AxisLattice track_lattice(const Chip& chip, MasterId master, Orientation drawn, bool along_x) {
  const Tracks* tracks = pin_tracks(chip, master, along_x);
  if (tracks == nullptr) return {};
  const auto along = [&](Xy xy) { return along_x ? xy.x : xy.y; };
  const Length size = along(turned_size(chip.library.masters[master].size, drawn));
  std::vector<Length> upright;
  std::vector<Length> mirrored;
  for (const MasterPin& pin : chip.library.pins_of(master)) {
    if (pin.supply() || pin.layer != tracks->layer) continue;
    upright.push_back(size / 2 + along(turned(pin.offset, drawn)));
    mirrored.push_back(size - upright.back());
  }
  return {tracks->step, favourite_offset(*tracks, upright, chip.grid()),
          favourite_offset(*tracks, mirrored, chip.grid())};
}

AxisLattice site_lattice(const Chip& chip, bool along_x) {
  if (chip.rows.empty()) return {};
  const Row& row =
      *std::ranges::min_element(chip.rows, {}, [](const Row& r) { return r.site_size.y; });
  return along_x ? AxisLattice{row.step, row.origin.x, row.origin.x}
                 : AxisLattice{row.site_size.y, row.origin.y, row.origin.y};
}

Lattice lattice_of(const Chip& chip, InstanceId id, Orientation orientation, Snap snap) {
  const InstanceRules& rules = chip.rules_of(id);
  const Orientation drawn = drawn_as(orientation);
  const auto axis = [&](bool along_x) {
    AxisLattice lattice;
    if (const auto& own = along_x ? rules.snap_x : rules.snap_y) {
      lattice = *own;
    } else if (snap == Snap::kTracks) {
      lattice = track_lattice(chip, chip.masters[id], drawn, along_x);
    } else if (snap == Snap::kSites) {
      lattice = site_lattice(chip, along_x);
    }
    if (lattice.pitch <= 0) lattice = {chip.grid()};
    const Orientation flips = flips_of(orientation);
    const bool mirrored = along_x ? mirrors_x(flips) : mirrors_y(flips);
    return std::pair(lattice.pitch, mirrored ? lattice.mirrored_offset : lattice.offset);
  };
  const auto [pitch_x, offset_x] = axis(true);
  const auto [pitch_y, offset_y] = axis(false);
  return {{pitch_x, pitch_y}, {offset_x, offset_y}};
}

OrientationSet allowed_orientations(const Chip& chip, InstanceId id) {
  OrientationSet allowed = chip.master_of(id).symmetry.orientations();
  if (const auto& own = chip.rules_of(id).orientations) allowed.bits &= own->bits;
  return allowed;
}

std::vector<Tracks> tracks_or_pitches(const Chip& chip) {
  std::vector<Tracks> all = chip.tracks;
  const auto add = [&](const TrackPattern& pattern) {
    const Length step = nearest_multiple(pattern.pitch, chip.grid());
    if (step <= 0) return;
    const Length low = pattern.vertical ? chip.die.x0 : chip.die.y0;
    const Length high = pattern.vertical ? chip.die.x1 : chip.die.y1;
    // No wire may stick out of the die.
    const Length half = chip.library.layers[pattern.layer].width / 2;
    Length start = low + nearest_multiple(pattern.offset, chip.grid());
    start += std::max<Length>(0, ceil_div(low + half - start, step)) * step;
    const Length count = floor_div(high - half - start, step) + 1;
    if (count >= 1 && count <= INT32_MAX)
      all.push_back(
          {pattern.layer, pattern.vertical, start, step, static_cast<std::int32_t>(count)});
  };
  if (all.empty()) std::ranges::for_each(chip.settings.track_patterns, add);
  for (const LayerId id : chip.library.routing_layers()) {
    const Layer& layer = chip.library.layers[id];
    const auto is_own = [&](const Tracks& one) {
      return one.layer == id && one.vertical == layer.vertical;
    };
    if (std::ranges::none_of(all, is_own))
      add({id, layer.vertical, layer.offset.value_or(layer.pitch / 2), layer.pitch});
  }
  return all;
}

}  // namespace wireloom::chip
