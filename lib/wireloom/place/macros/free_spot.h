#pragma once

#include <optional>
#include <span>

#include "wireloom/place/macros/floor.h"

namespace wireloom::place {

/// The centre nearest to `target_um` at which the piece overlaps none of `taken_um`, if there is
/// one.
std::optional<Point> nearest_free_spot(const Piece& piece, Point target_um,
                                       std::span<const Box> taken_um, double slack_um);

}  // namespace wireloom::place
