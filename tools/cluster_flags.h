#pragma once

#include <algorithm>
#include <cstdlib>

#include "wireloom/cli/command.h"
#include "wireloom/rl/cluster/links.h"

namespace wireloom::tools {

/// The flags that join a job to a run on Redis or Valkey.
class ClusterFlags {
 public:
  enum class Job : std::uint8_t { kLearner, kCollector, kEvaluator };

  void add_flags(cli::Command& command, Job job) {
    if (job != Job::kEvaluator) {
      command.option("--replay-buffer-server-address HOST:PORT", shards_,
                     "a Redis server for episodes; repeat it or use commas for several shards");
    }
    command.option("--variable-container-server-address HOST:PORT", stores_,
                   job == Job::kLearner ? "the Redis server for the policy"
                                        : "the Redis server with the policy, or its replicas");
    command.custom(
        "--run-name NAME", "tells apart the runs that share a server",
        [this](std::string_view name) {
          rl::cluster::check_run_name(name);
          options_.run = name;
        },
        [this] { return Json(options_.run); });
    command.option("--password-file FILE", password_file_,
                   "the servers' password (default: $WIRELOOM_REDIS_PASSWORD)");
    command.option("--call-timeout S", options_.access.timeout_s, "seconds for a server to answer",
                   {0.01, 1e6});
    command.option("--wait-limit S", options_.wait_limit_s,
                   "seconds to wait for servers and other jobs", cli::kPositive);
    if (job == Job::kLearner) {
      command.option("--work-timeout S", options_.work_timeout_s,
                     "seconds until a collector's work is handed out again (default: measured)",
                     cli::kPositive);
    }
  }

  [[nodiscard]] bool given() const { return !shards_.empty() || !stores_.empty(); }

  [[nodiscard]] double wait_limit_s() const { return options_.wait_limit_s; }

  [[nodiscard]] rl::cluster::Options options() const {
    rl::cluster::Options options = options_;
    options.shards = addresses("--replay-buffer-server-address", shards_);
    options.stores = addresses("--variable-container-server-address", stores_);
    options.access.user = from_environment("WIRELOOM_REDIS_USER");
    options.access.password = password_file_ ? read_password(*password_file_)
                                             : from_environment("WIRELOOM_REDIS_PASSWORD");
    return options;
  }

 private:
  static std::vector<rl::cluster::Address> addresses(std::string_view flag,
                                                     const std::vector<std::string>& texts) {
    std::vector<rl::cluster::Address> all;
    try {
      for (const std::string& text : texts) {
        for (const rl::cluster::Address& address : rl::cluster::parse_addresses(text)) {
          if (std::ranges::find(all, address) == all.end()) all.push_back(address);
        }
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", flag, error.what()));
    }
    return all;
  }

  static std::string from_environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  }

  // Read without the monitor, which would put the file's hash into the report.
  static std::string read_password(const std::string& path) {
    return rl::cluster::read_password(InputFile(path));
  }

  std::vector<std::string> shards_;
  std::vector<std::string> stores_;
  std::optional<std::string> password_file_;
  rl::cluster::Options options_;
};

}  // namespace wireloom::tools
