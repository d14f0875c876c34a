#pragma once

#include <algorithm>
#include <string>

#include "support/files.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::testing {

/// For a shell() command of the rl tools.
inline const std::string kRlToy =
    R"( --netlist-file "$TESTDATA"/rl/toy.pb.txt --init-placement "$TESTDATA"/rl/toy.plc )";

inline Design rl_toy() {
  return formats::load_design({testdata("rl/toy.pb.txt"), testdata("rl/toy.plc"), {}});
}

/// By trying every way to put its four macros, each smaller than a cell, on distinct cells.
inline double rl_toy_optimum() {
  Design design = rl_toy();
  cost::Evaluator evaluator(design.netlist);
  const Grid grid(design.settings.canvas_um, design.settings.grid);
  const int cells = grid.cells();
  double least = HUGE_VAL;
  for (int code = 0; code < cells * cells * cells * cells; ++code) {
    unsigned taken = 0;
    int distinct = 0;
    for (int macro = 0, rest = code; macro < 4; ++macro, rest /= cells) {
      const int cell = rest % cells;
      distinct += 1 - static_cast<int>(taken >> cell & 1U);
      taken |= 1U << cell;
      design.placement.centre_um[macro] = {grid.x.centre_um(cell % grid.x.count),
                                           grid.y.centre_um(cell / grid.x.count)};
    }
    if (distinct < 4) continue;
    least = std::min(least, evaluator.evaluate(design.placement, design.settings).proxy());
  }
  return least;
}

}  // namespace wireloom::testing
