#pragma once

#include "wireloom/chip/chip.h"

// Where and how a macro may lie.

namespace wireloom::chip {

/// The places of a macro's lower left corner, in one orientation.
struct Lattice {
  Xy pitch = {1, 1};
  Xy offset;
};

enum class Snap : std::uint8_t { kTracks, kSites, kGrid };

/// The tracks that a macro's signal pins should meet along one axis: those of the lowest layer that
/// has such pins and runs across that axis. Null if there are none.
const Tracks* pin_tracks(const Chip& chip, MasterId master, bool along_x);

/// Puts as many of those pins as possible on them. `drawn` is N or W, and mirroring counts from it.
AxisLattice track_lattice(const Chip& chip, MasterId master, Orientation drawn, bool along_x);

/// Puts the lower left corner on that of a site.
AxisLattice site_lattice(const Chip& chip, bool along_x);

/// The instance's own rule if it has one, else what `snap` asks for, else the chip's grid.
Lattice lattice_of(const Chip& chip, InstanceId id, Orientation orientation, Snap snap);

/// Tracks for a DEF, and sites for Bookshelf, whose placements count as legal only on those.
inline Snap usual_snap(const Chip& chip) {
  return chip.units_per_um > 0 ? Snap::kTracks : Snap::kSites;
}

/// What the master's symmetry and the user's rules allow.
OrientationSet allowed_orientations(const Chip& chip, InstanceId id);

/// The chip's tracks or else those of its settings; and for a routing layer that has none in its
/// own direction, those of its pitch.
std::vector<Tracks> tracks_or_pitches(const Chip& chip);

}  // namespace wireloom::chip
