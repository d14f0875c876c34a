#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/chip/macro_room.h"
#include "wireloom/place/chip_model.h"
#include "wireloom/place/macros/free_boxes.h"

namespace wireloom::place {

/// What is free of the room before any macro is put.
FreeBoxes free_boxes(const chip::MacroRoom& room);

/// The free corner for a macro near `target`, which is for the centre of its claim. The free boxes,
/// which know only the claims, say where to look, and the room has the last word.
std::optional<Xy> find_place(const chip::MacroRoom& room, const FreeBoxes& free, std::size_t macro,
                             Orientation o, const Rect& range, Xy target, double y_weight = 1);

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
