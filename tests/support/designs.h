#pragma once

#include <string>
#include <string_view>

#include "wireloom/base/random.h"
#include "wireloom/netlist/design.h"

namespace wireloom::testing {

/// A small design that has everything: all kinds of node and orientation, fixed macros, blockages,
/// nets of many sizes, and random grids and smoothing. Its placement is not legal.
Design random_design(std::uint64_t seed);

/// Anywhere on the canvas or a little off it, and often exactly on a grid line.
Point random_point(const Settings& settings, RandomStream& random);

bool is_legal(const Design& design, double tolerance_um = 0);

/// One node in the text form; `attributes` are "key=value", a string unless it starts like a
/// number.
std::string node_text(std::string_view name, std::initializer_list<std::string_view> attributes);

}  // namespace wireloom::testing
