#pragma once

#include <optional>

#include "wireloom/chip/chip.h"

namespace wireloom::chip {

/// The floorplan to make for Verilog that comes without a DEF.
struct CoreOptions {
  std::optional<Size> size_um;
  double utilization = 0.5;  ///< Without a size. The core grows until it holds the macros.
  double margin_um = 10;
  double macro_gap_um = 0;  ///< Wanted around each, if that is more than the usual channel.
};

/// Gives `chip` a die, rows and tracks.
void make_floorplan(Chip& chip, const CoreOptions& options);

/// Adds rows that fill `core` from its lower left corner, every other one flipped.
void fill_with_rows(Chip& chip, const Rect& core, Xy site_size, std::uint32_t site = kNone);

/// Room for a pair of power straps between two macros, where nothing is known of the straps.
constexpr int kRowsInChannel = 8;

}  // namespace wireloom::chip
