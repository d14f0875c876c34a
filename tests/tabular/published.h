#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "tabular/cases.h"

// The figures of SwiftRL's slides (Gogineni et al., ISPASS 2024) beside the model's.
namespace wireloom::testing {

struct Published {
  std::string kind;
  std::string figure;
  double model;
  double published;
  double tolerance;  ///< Of the published figure.

  [[nodiscard]] bool holds() const { return std::abs(model / published - 1) <= tolerance; }
};

/// The swiftrl profile at SwiftRL's settings. `variant` is as in "q seq int32".
inline tabular::Phases modelled(bool taxi, std::string_view variant, std::uint32_t cores = 2000) {
  using namespace tabular;
  Options options;
  options.cores = cores;
  options.episodes = 2000;
  options.tau = 50;
  const std::vector<Variant> variants = twelve_variants(options);
  options = std::ranges::find(variants, variant, &Variant::name)->options;
  const std::uint64_t rows = taxi ? 5'000'000 : 1'000'000;
  const upmem::Workload workload =
      taxi ? upmem::Workload{options, rows, rows / cores, 500, 6, -10, 20}
           : upmem::Workload{options, rows, rows / cores, 16, 4, 0, 1};
  return swiftrl_phases({}, workload, workload.longest_chunk * options.episodes);
}

inline std::vector<Published> published_figures() {
  const auto lake = [](const char* variant) { return modelled(false, variant).total_s(); };
  const auto taxi = [](const char* variant) { return modelled(true, variant).total_s(); };
  const auto kernel = [](const char* variant, std::uint32_t cores) {
    return modelled(false, variant, cores).kernel_s;
  };
  double scaling = 0;
  for (const bool is_taxi : {false, true}) {
    for (const Variant& variant : twelve_variants({})) {
      scaling += modelled(is_taxi, variant.name, 125).total_s() /
                 modelled(is_taxi, variant.name).total_s() / 24;
    }
  }
  constexpr double kGpuSeconds = 32.88;  // Published, for FrozenLake Q SEQ.
  return {
      {"calibration", "FrozenLake Q SEQ, s", lake("q seq int32"), 6.79, 0.03},
      {"calibration", "FrozenLake SARSA SEQ, s", lake("sarsa seq int32"), 11.82, 0.03},
      {"calibration", "Taxi Q STR, % in sync",
       100 * modelled(true, "q str int32").sync_s / taxi("q str int32"), 21.19, 1.5 / 21.19},
      {"not fitted", "Taxi Q SEQ, s", taxi("q seq int32"), 35.33, 0.1},
      {"not fitted", "Taxi Q STR, s", taxi("q str int32"), 34.92, 0.1},
      {"not fitted", "Taxi Q RAN, s", taxi("q ran int32"), 45.66, 0.1},
      {"not fitted", "FrozenLake Q RAN, s", lake("q ran int32"), 9.42, 0.15},
      {"not fitted", "FrozenLake SARSA RAN, s", lake("sarsa ran int32"), 13.73, 0.1},
      {"not fitted", "Taxi SARSA SEQ, s", taxi("sarsa seq int32"), 70.94, 0.2},
      {"not fitted", "Taxi SARSA STR, s", taxi("sarsa str int32"), 71.52, 0.2},
      {"not fitted", "Taxi SARSA RAN, s", taxi("sarsa ran int32"), 80.94, 0.2},
      {"not fitted", "FP32 / INT32 kernel, 125 cores",
       kernel("q seq fp32", 125) / kernel("q seq int32", 125), 11, 0.15},
      {"not fitted", "125 to 2,000 cores, mean speed-up", scaling, 15, 0.1},
      {"by construction", "GPU / PIM in INT32", kGpuSeconds / lake("q seq int32"), 4.84, 0.05},
      {"by construction", "kernel, doubling the cores",
       kernel("q seq int32", 1000) / kernel("q seq int32", 2000), 2, 0.02},
      {"by construction", "Taxi / FrozenLake data exchanged",
       modelled(true, "q seq int32").sync_s / modelled(false, "q seq int32").sync_s, 47, 0.01},
  };
}

}  // namespace wireloom::testing
