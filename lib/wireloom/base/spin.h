#pragma once

#include <thread>

#include "wireloom/base/monitor.h"

namespace wireloom {

/// Looks up to `times` times, some tens of nanoseconds apart, and says whether `done`.
template <typename Done>
bool spin(Done done, int times) {
  for (int i = 0; i < times; ++i) {
    if (done()) return true;
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return false;
}

/// Spins at first, then lets other threads have the processor between looks. False if `done` is
/// still false after `limit_s`.
template <typename Done>
bool spin_until(Done done, double limit_s) {
  constexpr int kLooks = 256;
  if (spin(done, kLooks)) return true;
  for (const Stopwatch waited; waited.seconds() < limit_s; std::this_thread::yield()) {
    if (spin(done, kLooks)) return true;
  }
  return false;
}

}  // namespace wireloom
