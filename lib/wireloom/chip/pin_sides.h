#pragma once

#include <array>

#include "wireloom/chip/library.h"

namespace wireloom::chip {

/// How many of a master's signal pins are nearest to its left, bottom, right and top side.
std::array<int, 4> pins_by_side(const Library& library, MasterId master);

/// `halo` on the sides that have signal pins, and nothing on the others.
Halo on_pin_sides(const Library& library, MasterId master, const Halo& halo);

}  // namespace wireloom::chip
