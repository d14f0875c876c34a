#pragma once

#include "wireloom/place/macros/chip/macro_legaliser.h"

namespace wireloom::place {

/// Moves each set of at least `least` like macros to the nearest slots of a grid, in which they
/// abut and their channels are straight. The slots count from all four edges of the core, and what
/// is left over opens at `seam`, which should be where the cells are.
void form_arrays(const MacroLegaliser& legaliser, std::size_t least, Xy seam, MacroPoses& poses);

}  // namespace wireloom::place
