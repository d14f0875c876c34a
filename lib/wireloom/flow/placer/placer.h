#pragma once

#include <optional>
#include <vector>

#include "wireloom/device/device.h"
#include "wireloom/flow/placer/start.h"

namespace wireloom::flow {

struct PlacerOptions {
  double density = 0.8;
  double effort = 5;
  std::optional<double> seconds;  ///< In place of the effort.
  bool macros_only = false;       ///< The cells are left unplaced.
  bool flip = true;               ///< Macros.
  bool mirror = true;             ///< Cells.
  double cell_effort = 1;
  std::optional<std::uint32_t> clusters;
  std::vector<std::uint8_t> dropped_nets;  ///< By net, or empty.
  std::uint64_t seed = 1;
  int threads = 1;  ///< Has no effect on the result.
  device::Device* device = nullptr;
};

/// Places what `start` leaves unplaced. After a stop request the result is legal, but rough. Throws
/// a CheckFailure if something finds no room.
Poses place_all(const Chip& chip, const Start& start, const PlacerOptions& options,
                Monitor& monitor);

}  // namespace wireloom::flow
