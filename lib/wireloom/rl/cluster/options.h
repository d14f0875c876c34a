#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/input_file.h"

namespace wireloom::rl::cluster {

/// Of a Redis or Valkey server.
struct Address {
  std::string host;  ///< Or the path of a Unix socket, if the port is 0.
  int port = 0;

  [[nodiscard]] std::string text() const;
  bool operator==(const Address&) const = default;
};

/// HOST:PORT, HOST, [IPV6]:PORT or /PATH, separated by commas. Throws a UsageError, which never
/// repeats what might be a password.
std::vector<Address> parse_addresses(std::string_view text);

/// Separated by commas.
std::string join(const std::vector<Address>& addresses);

/// How to call a server.
struct Access {
  std::string user = {};
  std::string password = {};
  double timeout_s = 5;  ///< Of silence in a call, or while connecting.
};

struct Options {
  std::vector<Address> shards;
  std::vector<Address> stores;  ///< The policy store; for a reader, it or its replicas.
  std::string run = "default";
  Access access;
  double wait_limit_s = 600;  ///< For the other jobs, before giving up.

  /// The learner's: after how long a collector's work is handed out again. Without it, after four
  /// times the usual time.
  std::optional<double> work_timeout_s;

  /// A collector's: picks its shard and its replica. Without it, its host and process id do.
  std::optional<std::size_t> task_id;

  /// How long another job waits for a new learner on finding that the run had ended already.
  double ended_grace_s = 15;
};

/// Throws a UsageError unless it is 1 to 100 letters, digits, '.', '_', '-' and '/'.
void check_run_name(std::string_view name);

/// The first line, blanks and all. No error repeats any of it.
std::string read_password(InputFile file);

/// "HOST:PID"
std::string process_name();

}  // namespace wireloom::rl::cluster
