#pragma once

#include <optional>
#include <vector>

#include "wireloom/chip/lattice.h"
#include "wireloom/comm/communicator.h"
#include "wireloom/device/device.h"
#include "wireloom/netlist/settings.h"
#include "wireloom/timing/graph.h"

namespace wireloom::flow {

struct PlacerOptions {
  double density = 0.8;
  double effort = 5;
  std::optional<double> seconds;      ///< In place of the effort.
  bool macros_only = false;           ///< The cells are left unplaced.
  bool flip = true;                   ///< Macros.
  std::optional<chip::Snap> snap;     ///< Macros.
  bool mirror = true;                 ///< Cells.
  std::optional<double> cell_effort;  ///< By default it follows the effort.
  double loose_share = 1;  ///< Of the macros. The search for them takes that share of its effort.
  double cell_overflow = 0.07;
  std::optional<GridSize> bins;
  double timing_weight = 1;
  std::optional<std::uint32_t> clusters;
  std::vector<std::uint8_t> dropped_nets;  ///< By net, or empty.
  const timing::Graph* timing = nullptr;   ///< In Mode::kBuffered.
  bool forecast_all = false;               ///< Even a single finalist.
  std::uint64_t seed = 1;
  int threads = 1;  ///< Has no effect on the result.
  /// They share the search for the macros. Only rank 0 gets the true result.
  comm::Communicator* ranks = &comm::Communicator::solo();
  device::Device* device = nullptr;
};

}  // namespace wireloom::flow
