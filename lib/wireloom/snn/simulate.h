#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/monitor.h"

// The job of snn-run(1) in one process, with the spikes in memory.

namespace wireloom::snn {

struct SimulateOptions {
  std::vector<std::string> settings;  ///< Each is "path=value", as for snn-run --set.
  std::optional<double> duration_ms;  ///< By default the network's, and so is the seed.
  std::optional<std::uint64_t> seed;
  int threads = 1;  ///< At most. It has no effect on the result.
};

/// Those that the network records, sorted by time and sender. Senders count from 1, as in NEST.
struct SpikeTrains {
  std::vector<std::uint32_t> senders;
  std::vector<double> times_ms;
};

/// `path` is a file of wireloom-network(5). After a stop request the result ends early.
SpikeTrains simulate(const std::string& path, const SimulateOptions& options,
                     Monitor& monitor = Monitor::silent());

}  // namespace wireloom::snn
