#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "wireloom/comm/communicator.h"
#include "wireloom/place/macros/chip/coarse_placer.h"

namespace wireloom::place {

struct MacroSearchOptions {
  std::size_t evaluations = 200;
  std::optional<double> seconds = {};  ///< In place of `evaluations`.
  std::size_t finalists = 4;
  std::uint64_t seed = 1;
  int threads = 1;                                          ///< Has no effect on the result.
  comm::Communicator* ranks = &comm::Communicator::solo();  ///< Nor have these. All get the result.
  /// A candidate's cost, given that of its wires alone. Any thread may call it.
  std::function<double(const Poses&, double wires_um)> full_cost = {};
};

/// Improves many prototypes side by side, and drops the worse ones as it goes. Returns a
/// Shortlist; there is one even after a stop request. `starts` take part
/// too.
std::vector<MacroCandidate> search_macros(const CoarsePlacer& placer,
                                          std::vector<MacroCandidate> starts,
                                          const MacroSearchOptions& options, Monitor& monitor);

}  // namespace wireloom::place
