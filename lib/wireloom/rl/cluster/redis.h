#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/rl/cluster/options.h"

namespace wireloom::rl::cluster {

/// A server cannot help just now: it is down, silent, loading or full. Trying again may work.
class Outage : public SystemError {
 public:
  using SystemError::SystemError;
};

struct RedisValue {
  std::string text;  ///< Empty for nil.
  std::int64_t number = 0;
  std::vector<RedisValue> items;
};

struct RedisCommand {
  std::vector<std::string> words;
  bool dispensable = false;  ///< Its refusal by a full server is no failure.
};

/// A connection that is made when needed, and made again after a failure. One thread uses it.
class Redis {
 public:
  /// `role` is for messages, as in "replay shard". A call that waits asks `cancelled` ten times a
  /// second. Throws a UsageError in a build without hiredis.
  Redis(std::string_view role, Address address, Access access, std::function<bool()> cancelled);
  Redis(Redis&&) noexcept;
  ~Redis();

  /// "replay shard HOST:PORT"
  [[nodiscard]] const std::string& name() const;

  /// Sends the commands at once, and returns a reply to each. `blocking_s` is added to the
  /// time-out. Throws an Outage, after which any of them may have been carried out; or a UsageError
  /// for what no waiting cures, such as a wrong password.
  std::vector<RedisValue> pipeline(std::span<const RedisCommand> commands, double blocking_s = 0);

  RedisValue call(std::vector<std::string> words) {
    const RedisCommand command{std::move(words)};
    return std::move(pipeline({&command, 1})[0]);
  }

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wireloom::rl::cluster
