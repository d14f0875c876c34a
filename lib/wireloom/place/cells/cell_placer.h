#pragma once

#include <optional>
#include <string>

#include "wireloom/base/json.h"
#include "wireloom/place/cells/force_directed.h"
#include "wireloom/place/cells/global_placer.h"

namespace wireloom::place {

enum class CellMethod : std::uint8_t {
  kElectrostatic,
  kForceDirected,
  kNone,  ///< Keep the positions, and only legalise and refine them.
};

struct CellOptions {
  CellMethod method = CellMethod::kElectrostatic;
  bool move_macros = false;  ///< The hard ones that are not fixed. Unplaced ones move in any case.
  bool use_current = false;  ///< Start from the given positions.
  bool legalise = true;  ///< Moved macros, and cells if there are rows; not after kForceDirected.

  std::optional<double> density;   ///< Without it 0.8; in any case what the design needs.
  std::optional<double> overflow;  ///< Without it 0.1, or 0.07 for cells that go into rows.
  std::optional<GridSize> bins;
  double effort = 1;   ///< Of the detailed placement.
  bool mirror = true;  ///< Whether that may mirror cells.

  std::vector<ForcePhase> phases;  ///< For kForceDirected.
  double io_factor = 1;

  std::uint64_t seed = 1;
  int threads = 1;                   ///< Has no effect on the result.
  device::Device* device = nullptr;  ///< For kElectrostatic.
};

/// Wirelengths are half perimeters, over the floorplan's nets if it has those of this design.
struct CellResult {
  std::size_t moved = 0;
  GlobalResult global;  ///< Before the cells are legalised.
  double global_seconds = 0;
  double global_wirelength_um = 0;
  std::optional<double> legalised_wirelength_um;  ///< If cells were put in rows.
  double wirelength_um = 0;
};

/// Places the cells and soft macros that are not fixed. `floorplan` may be empty. Throws a
/// CheckFailure if they cannot be made legal. After a stop request the result is complete, but
/// rough.
CellResult place_cells(Design& design, const Floorplan& floorplan, const CellOptions& options,
                       Monitor& monitor = Monitor::silent());

Json to_json(const CellResult& result);

/// A line for the user.
std::string describe(const CellResult& result);

}  // namespace wireloom::place
