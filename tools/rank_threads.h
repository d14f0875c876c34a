#pragma once

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "wireloom/comm/communicator.h"

namespace wireloom::tools {

/// The default `threads`, once the ranks of a machine share its processors. Every rank must call
/// it.
inline int share_processors(int threads, comm::Communicator& world) {
  const std::vector<int> machines = world.machines();
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return threads;
  const auto ranks = static_cast<int>(std::ranges::count(machines, machines[world.rank()]));
  return std::clamp<int>(std::thread::hardware_concurrency() / ranks, 1, threads);
}

}  // namespace wireloom::tools
