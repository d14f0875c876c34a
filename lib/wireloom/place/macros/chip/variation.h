#pragma once

#include <optional>

#include "wireloom/base/random.h"
#include "wireloom/place/macros/chip/coarse_placer.h"

// The ways in which the search comes by new candidates. Their macros are legal, but they have no
// cost yet. Nothing comes of a try that cannot be made legal.

namespace wireloom::place {

/// From a mixed-size placement with random settings.
std::optional<MacroCandidate> make_prototype(const CoarsePlacer& placer, RandomStream& random,
                                             int& kind);

constexpr int kVariations = 11;

/// By one random change, of a kind below kVariations.
std::optional<MacroCandidate> vary(const CoarsePlacer& placer, const MacroCandidate& parent,
                                   RandomStream& random, int kind);

}  // namespace wireloom::place
