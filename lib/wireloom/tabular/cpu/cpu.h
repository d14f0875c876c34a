#pragma once

#include <memory>

#include "wireloom/tabular/backend.h"

namespace wireloom::tabular {

/// Threads across blocks of cores, and vector lanes across the cores of a block. Without `lanes`
/// every core runs alone through run_step(). A stop request ends a round early.
std::unique_ptr<Backend> make_cpu_backend(const Problem& problem, int threads,
                                          Monitor& monitor = Monitor::silent(), bool lanes = true);

}  // namespace wireloom::tabular
