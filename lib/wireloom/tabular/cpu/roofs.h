#pragma once

namespace wireloom::tabular {

/// The most that this machine gave in a short trial, in single precision and over all threads.
struct Roofs {
  double operations_per_s;   ///< Separate multiplies and adds, as the learners use.
  double cache_bytes_per_s;  ///< Reading the first-level cache.
  double memory_bytes_per_s;
};

/// Takes about half a second.
Roofs measure_roofs(int threads);

}  // namespace wireloom::tabular
