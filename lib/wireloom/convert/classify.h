#pragma once

#include <string>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/convert/chip_names.h"

namespace wireloom::convert {

/// Gives a class to the masters that state none, and applies the user's patterns. Bookshelf has no
/// masters, so there the patterns match the nodes.
void classify_masters(Chip& chip, const std::vector<std::string>& macro_patterns = {},
                      const std::vector<std::string>& cell_patterns = {});

/// Makes the fixed macros that match a pattern movable, except those between the canvas and the
/// edge of the die: they are pads, whatever their class.
void free_macros(Chip& chip, const std::vector<std::string>& patterns, const Rect& canvas,
                 Monitor& monitor);

/// By net: whether the user wants it left out of the wirelength.
std::vector<std::uint8_t> dropped_nets(const Chip& chip, const std::vector<std::string>& patterns,
                                       bool drop_clocks, Monitor& monitor);

}  // namespace wireloom::convert
