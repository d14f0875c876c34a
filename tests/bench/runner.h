#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/shell.h"

namespace wireloom::bench {

/// One line of the table. Lower is better.
struct Row {
  std::string measure;
  std::string unit;
  double ours = 0;
  std::optional<double> target = {};
  std::string peer = {};  ///< Says "(published)" or "(stated)" unless it ran in this run.
  std::optional<double> peer_figure = {};
};

/// Prints the row with the ratio of our figure to the peer's.
void print(const Row& row);

/// Adds a benchmark to the runner: `const Benchmark kLoad("chip/load", [] { ... });`
struct Benchmark {
  Benchmark(std::string_view name, void (*run)());
};

struct Usage {
  double seconds = 0;
  double peak_mb = 0;
  std::string out;  ///< Of the last run.
};

/// The median wall time and peak memory of a command line (see testing::shell), which must succeed.
Usage measure_command(const testing::TempDir& folder, std::string_view command, int runs = 1);

/// True, after saying so, if this machine has no usable GPU.
bool skip_without_gpu();

/// The median time of one call.
double median_seconds(int runs, const std::function<void()>& body);

}  // namespace wireloom::bench
