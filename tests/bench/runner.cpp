// wireloom-bench [--list] [PREFIX...] runs the benchmarks whose names start with a prefix, or all.

#include "bench/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/base/monitor.h"
#include "wireloom/device/device.h"

namespace wireloom::bench {
namespace {

std::map<std::string, void (*)()>& registry() {
  static std::map<std::string, void (*)()> benchmarks;
  return benchmarks;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

std::string cell(std::optional<double> value) {
  return value ? fmt::format("{:.{}g}", *value, *value < 1e5 ? 5 : 9) : "-";
}

int run(const std::vector<std::string_view>& prefixes) {
  if (prefixes.size() == 1 && prefixes[0] == "--list") {
    for (const auto& entry : registry()) fmt::print("{}\n", entry.first);
    return 0;
  }
  fmt::print("measure\tunit\tours\ttarget\tpeer\tpeer_figure\tratio\n");
  int chosen = 0;
  int failed = 0;
  for (const auto& entry : registry()) {
    const auto selects = [&](std::string_view prefix) { return entry.first.starts_with(prefix); };
    if (!prefixes.empty() && std::none_of(prefixes.begin(), prefixes.end(), selects)) continue;
    ++chosen;
    try {
      entry.second();
    } catch (const std::exception& error) {
      fmt::print(stderr, "wireloom-bench: {}: {}\n", entry.first, error.what());
      ++failed;
    }
  }
  if (chosen == 0) fmt::print(stderr, "wireloom-bench: no such benchmark (see --list)\n");
  return chosen == 0 || failed > 0 ? 1 : 0;
}

}  // namespace

Benchmark::Benchmark(std::string_view name, void (*run)()) { registry().emplace(name, run); }

void print(const Row& row) {
  std::optional<double> ratio;
  if (row.peer_figure.value_or(0) != 0) ratio = row.ours / *row.peer_figure;
  fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", row.measure, row.unit, cell(row.ours),
             cell(row.target), row.peer.empty() ? "-" : row.peer, cell(row.peer_figure),
             cell(ratio));
  std::fflush(stdout);
}

Usage measure_command(const testing::TempDir& folder, std::string_view command, int runs) {
  // A child of this process would inherit its peak memory; a child of GNU time does not.
  const std::string timed =
      fmt::format("env time -f %M -o .peak bash -o pipefail -c {}", testing::shell_quote(command));
  std::vector<double> seconds;
  std::vector<double> peaks_mb;
  testing::Outcome outcome;
  for (int i = 0; i < runs; ++i) {
    outcome = testing::shell(folder, timed);
    if (outcome.status != 0) throw std::runtime_error(fmt::format("{}: {}", command, outcome.err));
    seconds.push_back(outcome.seconds);
    peaks_mb.push_back(std::stod(folder.read(".peak")) * 1024 / 1e6);
  }
  return {median(seconds), median(peaks_mb), outcome.out};
}

bool skip_without_gpu() {
  try {
    device::open(device::Kind::kCuda);
    return false;
  } catch (const SystemError& error) {
    fmt::print("SKIPPED: {}\n", error.what());
    return true;
  }
}

double median_seconds(int runs, const std::function<void()>& body) {
  std::vector<double> seconds;
  for (int i = 0; i < runs; ++i) {
    const Stopwatch clock;
    body();
    seconds.push_back(clock.seconds());
  }
  return median(seconds);
}

}  // namespace wireloom::bench

int main(int argc, char** argv) { return wireloom::bench::run({argv + 1, argv + argc}); }
