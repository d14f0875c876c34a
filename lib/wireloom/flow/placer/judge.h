#pragma once

#include <optional>

#include "wireloom/place/cells/chip/chip_cells.h"
#include "wireloom/route/router.h"
#include "wireloom/timing/timer.h"

namespace wireloom::flow {

/// What is to be expected of some macros' places once a flow has placed the cells.
struct Forecast {
  double hpwl_um = 0;
  std::optional<route::Totals> routing;
  std::optional<timing::Summary> timing;
  double cost = 0;  ///< The lower, the better.
};

/// A small copy of a flow: cells from the centre, global routes and buffered timing. Threads may
/// share it. Borrows its arguments.
class Judge {
 public:
  /// `chip` is without buffers. `graph` is null without timing.
  Judge(const chip::Chip& chip, const place::ChipModel& model, const timing::Graph* graph,
        const place::GlobalOptions& spreading);

  /// Places the cells of `poses` anew, though not in rows.
  Forecast forecast(chip::Poses& poses, Monitor& monitor) const;

  /// What timing and the power grid make of a cost in wirelength.
  [[nodiscard]] double cost_factor(const chip::Poses& poses) const;

 private:
  const chip::Chip& chip_;
  const place::ChipModel& model_;
  const timing::Graph* graph_;
  place::GlobalOptions spreading_;
  std::optional<route::Router> router_;
};

}  // namespace wireloom::flow
