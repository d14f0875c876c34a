#pragma once

#include <vector>

#include "wireloom/flow/placer/cell_stage.h"
#include "wireloom/flow/placer/macro_stage.h"

namespace wireloom::flow {

struct PlacedChip : PlacedCells {
  std::vector<Finalist> finalists;  ///< The first is the chosen one. None if only cells were loose.
};

/// Places what `start` leaves unplaced. `router` may be null. After a stop request the result is
/// legal, but rough. Throws a CheckFailure if something finds no room.
PlacedChip place_all(const Chip& chip, const chip::Liberty& liberty, const Start& start,
                     const route::Router* router, PlacerOptions options, Monitor& monitor);

/// `start` with the macros and ports of the finalist.
Poses without_cells(const Start& start, const Finalist& finalist);

}  // namespace wireloom::flow
