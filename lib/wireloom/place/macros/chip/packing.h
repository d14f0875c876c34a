#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/chip/macro_room.h"
#include "wireloom/place/chip_model.h"

namespace wireloom::place {

/// The orientations in which a macro may be put: all that its rules allow, or only its own if it
/// must not be flipped.
std::vector<OrientationSet> macro_orientations(const Chip& chip, std::span<const InstanceId> macros,
                                               bool flip);

/// Packs the macros into the room from its corners, whatever their nets want. Returns one that
/// found no place, if any. A macro is turned by a quarter only if nothing else fits.
std::optional<std::size_t> pack_macros(const Chip& chip, std::span<const InstanceId> macros,
                                       std::span<const OrientationSet> orientations,
                                       chip::MacroRoom& room);

/// Why `stuck`, one of the macros, finds no place: which rule is in the way, and how much room is
/// missing.
std::string explain_misfit(const Chip& chip, const Poses& poses, std::span<const InstanceId> macros,
                           std::span<const OrientationSet> orientations, std::size_t stuck);

}  // namespace wireloom::place
