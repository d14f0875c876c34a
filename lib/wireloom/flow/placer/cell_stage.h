#pragma once

#include <optional>

#include "wireloom/flow/placer/placer_options.h"
#include "wireloom/flow/placer/start.h"
#include "wireloom/route/router.h"

namespace wireloom::flow {

struct PlacedCells {
  Poses poses;
  std::optional<route::Result> routed;  ///< Unless there is no router, or no time.
};

/// Places the loose cells legally around the macros of `poses`, and then the ports of `start` once
/// more. Cells make room where the routes overflow. After a stop request the result is legal, but
/// rough. Throws a CheckFailure if the cells find no room.
PlacedCells place_cells(const Chip& chip, const chip::Liberty& liberty, const Start& start,
                        Poses poses, const route::Router* router, const PlacerOptions& options,
                        Monitor& monitor);

}  // namespace wireloom::flow
