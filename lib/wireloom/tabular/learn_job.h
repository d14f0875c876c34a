#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/tabular/files/log_reader.h"
#include "wireloom/tabular/learn.h"

namespace wireloom::tabular {

/// All that pim-qlearn is told; its manual page explains each part.
struct LearnJob {
  std::vector<std::string> logs{};
  std::string output = "-";  ///< The Q-table, or the times for several `cores` or an `estimate`.
  std::optional<std::string> timing_out{};
  std::optional<std::string> plot{};
  std::optional<std::string> roofline_out{};
  std::optional<std::string> held_out{};  ///< Gets episodes that are then not learned from.
  double held_out_share = 0.5;

  LogOptions reading{};
  Options options{.algorithm = Algorithm::kSafe};
  bool gamma_is_goal = false;  ///< These two are for the safe algorithm: see SafeOptions.
  std::optional<std::uint32_t> min_count{};
  Unseen unseen = Unseen::kMask;
  std::vector<std::uint32_t> cores{};  ///< A run for each, in place of `options.cores`.

  Platform platform{};
  device::Kind device = device::Kind::kCpu;
  bool may_use_fewer_threads = true;  ///< Where a round is too short to share.
  bool estimate = false;
  bool verify = false;

  /// Called once the logs are read. From then on a requested stop still gives a table.
  std::function<void()> on_logs_read{};
};

struct LearnResult {
  Json figures;

  /// By what share the values fall short, if `options.episodes` was left open and they have not
  /// settled. The table is then marked as unfinished.
  std::optional<double> unsettled_share;
};

/// Reads the logs, learns, and writes the job's files.
LearnResult run_job(const LearnJob& job, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
