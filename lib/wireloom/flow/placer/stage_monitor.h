#pragma once

#include <optional>

#include "wireloom/base/deadline.h"

namespace wireloom::flow {

/// Gives one stage its part of the progress, and stops it after `seconds`.
class StageMonitor : public Deadline {
 public:
  StageMonitor(Monitor& whole, double from, double to, std::optional<double> seconds)
      : Deadline(whole, seconds), whole_(whole), from_(from), to_(to) {}

  void warn(std::string_view message) override { whole_.warn(message); }
  void note(std::string_view message) override { whole_.note(message); }
  void progress(double done, std::string_view status) override {
    whole_.progress(from_ + done * (to_ - from_), status);
  }

 private:
  Monitor& whole_;
  double from_;
  double to_;
};

}  // namespace wireloom::flow
