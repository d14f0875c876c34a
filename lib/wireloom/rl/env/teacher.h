#pragma once

#include "wireloom/rl/env/environment.h"

namespace wireloom::rl {

/// An expert's placement, and the episode that comes nearest to it.
struct Demonstration {
  Placement placement;  ///< Its macros lie off the lattice.
  double cost = 0;
  std::vector<std::uint32_t> actions;  ///< Fewer than the macros after a dead end.
  double action_cost = 0;  ///< With the macros where those put them, and the expert's clusters.
};

struct TeacherOptions {
  std::size_t count = 1;
  double effort = 1;  ///< As in place::MacroOptions.
  bool from_scratch = false;
  std::uint64_t seed = 1;
  int threads = 1;  ///< Has no effect on the result.
};

/// Anneals each from a seed of its own. After a stop request there are none.
std::vector<Demonstration> demonstrate(const Environment& environment,
                                       const TeacherOptions& options, Monitor& monitor);

}  // namespace wireloom::rl
