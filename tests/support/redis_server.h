#pragma once

#include <functional>
#include <optional>
#include <string>

#include "support/files.h"
#include "wireloom/rl/cluster/redis.h"

namespace wireloom::testing {

/// Polls for up to a minute. False if the condition never held.
bool eventually(const std::function<bool()>& condition);

/// A command line (see shell()) that runs in the background, and is killed with this object or
/// with the test program.
class Background {
 public:
  Background(const TempDir& folder, const std::string& command);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  [[nodiscard]] int pid() const { return pid_; }
  void signal(int number) const;

  /// The exit status, or -1 if it is still running after a minute.
  int wait();

  /// Standard output and error so far.
  [[nodiscard]] std::string log() const { return capture_.read("log"); }
  [[nodiscard]] bool says(std::string_view text) const;  ///< Now, or eventually.

 private:
  TempDir capture_;
  int pid_;
  std::optional<int> status_;
};

/// True, after saying so, if a test must return early because hiredis or the server is absent.
bool skip_without_redis();

/// A server of the test's own, on a free port of the loopback interface. It saves nothing.
class RedisServer {
 public:
  /// `flags` go to the server. It is not running until start().
  explicit RedisServer(std::string flags = "", std::string password = "");

  RedisServer& start();
  void kill() { process_.reset(); }
  void signal(int number) const { process_->signal(number); }

  [[nodiscard]] const rl::cluster::Address& address() const { return address_; }
  [[nodiscard]] std::string replica_flags() const;
  [[nodiscard]] rl::cluster::RedisValue call(std::vector<std::string> words) const;

 private:
  std::string flags_;
  std::string password_;
  rl::cluster::Address address_;
  TempDir folder_;
  std::optional<Background> process_;
};

/// redis-server or valkey-server, with the flags that suit a test.
std::string redis_command();

}  // namespace wireloom::testing
