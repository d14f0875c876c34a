#include "wireloom/tabular/backend.h"

namespace wireloom::tabular {

std::uint32_t run_rounds(const Problem& problem, Backend& backend, Monitor& monitor) {
  const Options& options = problem.options;
  std::uint32_t round = 0;
  for (; round < problem.rounds() && !monitor.stop_requested(); ++round) {
    monitor.progress(1.0 * round / problem.rounds(), "learning");
    backend.run_round(std::min(options.tau, options.episodes - round * options.tau));
  }
  return round;
}

}  // namespace wireloom::tabular
