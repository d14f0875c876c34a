#pragma once

#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/chip/liberty.h"

namespace wireloom::formats {

/// Far above any foundry's library.
constexpr std::size_t kMaxLibertyPins = 1 << 20;  ///< Of one cell.
constexpr std::size_t kMaxLibertyArcs = 1 << 22;  ///< Of one cell.
constexpr std::size_t kMaxLibertyAxis = 100;      ///< Points of a table's axis.

/// Reads what wireloom-timing(5) lists.
chip::Liberty read_liberty(InputFile file, Monitor& monitor = Monitor::silent());

/// Of two cells with one name the earlier counts, with a warning.
chip::Liberty merge_liberty(std::vector<chip::Liberty> parts, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::formats
