#pragma once

#include "wireloom/place/macros/chip/coarse_placer.h"

namespace wireloom::place {

/// Flips the candidate's macros, and swaps those of one size, for as long as that shortens the nets
/// to the clusters as they lie. The macros are legal before and after.
void polish_macros(const CoarsePlacer& placer, MacroCandidate& candidate);

/// By macro: the middle of the places where its nets would be shortest, if nothing else moved.
std::vector<Point> best_centres(const ClusteredChip& clustered, const Placement& placement);

}  // namespace wireloom::place
