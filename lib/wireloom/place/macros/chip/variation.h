#pragma once

#include <optional>

#include "wireloom/base/random.h"
#include "wireloom/place/macros/chip/coarse_placer.h"

// The ways in which the search comes by new candidates. Their macros are legal, but they have no
// cost yet. Nothing comes of a try that cannot be made legal.

namespace wireloom::place {

/// From a mixed-size placement with random settings.
std::optional<MacroCandidate> make_prototype(const CoarsePlacer& placer, RandomStream& random);

enum class Move : std::uint8_t {
  kPolish,
  kRelaxAll,
  kRelaxSome,
  kOutward,
  kShift,
  kPush,
  kSwap,
  kToNets,
  kBeside,
  kThrow,
  kMirror
};
constexpr int kMoveCount = static_cast<int>(Move::kMirror) + 1;

std::optional<MacroCandidate> vary(const CoarsePlacer& placer, const MacroCandidate& parent,
                                   RandomStream& random, Move move);

}  // namespace wireloom::place
