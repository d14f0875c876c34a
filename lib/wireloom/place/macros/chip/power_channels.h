#pragma once

#include "wireloom/place/macros/chip/macro_legaliser.h"

// Rails that no strap of the grid crosses form a channel, to which OpenROAD's pdngen adds a
// straight pair of straps. If none fits, it stops the flow. All this needs the straps among the
// settings.

namespace wireloom::place {

/// The channels in which no such pair would fit, among the macros that have a position.
std::vector<Rect> unpowered_channels(const Chip& chip, const Poses& poses);

/// Shifts macros up or down by less than a row, where they have the room, so that the nearest rails
/// lie clear of their halos for straps. Else no strap fits a channel that ends there.
void clear_rails(const Chip& chip, const MacroLegaliser& legaliser, MacroPoses& macros);

}  // namespace wireloom::place
