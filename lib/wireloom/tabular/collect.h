#pragma once

#include "wireloom/base/output_file.h"
#include "wireloom/tabular/environment.h"

namespace wireloom::tabular {

enum class LogFormat : std::uint8_t { kTsv, kCsv, kSwiftRl };

struct CollectOptions {
  std::uint64_t rows = 1'000'000;
  std::uint64_t seed = 1;
  LogFormat format = LogFormat::kTsv;
};

/// Logs the transitions of a uniformly random policy, and returns the episodes begun.
std::uint64_t collect(const Environment& environment, const CollectOptions& options,
                      OutputFile& out, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
