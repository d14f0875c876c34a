#pragma once

#include <optional>

#include "wireloom/base/monitor.h"

namespace wireloom {

/// Asks for a stop once `seconds` have passed, or `user` has asked. It passes no message on.
class Deadline : public Monitor {
 public:
  Deadline(const Monitor& user, std::optional<double> seconds) : user_(user), seconds_(seconds) {}

  [[nodiscard]] bool stop_requested() const override {
    return user_.stop_requested() || (seconds_ && clock_.seconds() >= *seconds_);
  }

  /// If there is a limit. Below 0 once it has passed.
  [[nodiscard]] std::optional<double> seconds_left() const {
    return seconds_ ? std::optional(*seconds_ - clock_.seconds()) : std::nullopt;
  }

  /// The share of the time that has passed, if there is a limit.
  [[nodiscard]] std::optional<double> share_passed() const {
    return seconds_ ? std::optional(clock_.seconds() / *seconds_) : std::nullopt;
  }

 private:
  const Monitor& user_;
  std::optional<double> seconds_;
  Stopwatch clock_;
};

}  // namespace wireloom
