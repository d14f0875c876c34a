#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace wireloom::snn {

/// Turns ms into steps as NEST does: by way of whole tics, which is what makes 0.3 / 0.1 equal 3.
class TimeGrid {
 public:
  static constexpr double kTicsPerMs = 1000;
  static constexpr double kMaxMs = 1e12;

  /// The step of a time that never comes. Delays can be added to it.
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max() / 2;

  /// `dt_ms` is a whole number of tics.
  explicit TimeGrid(double dt_ms) : tics_per_step_(tics(dt_ms)) {}

  static bool is_whole_tics(double ms) {
    const double exact = ms * kTicsPerMs;
    return std::abs(ms) <= kMaxMs &&
           std::abs(exact - std::round(exact)) <= 1e-6 + std::abs(exact) * 1e-15;
  }

  [[nodiscard]] bool is_whole_steps(double ms) const {
    return is_whole_tics(ms) && tics(ms) % tics_per_step_ == 0;
  }

  /// The nearest step, halves up: for delays, and for times on the grid.
  [[nodiscard]] std::int64_t steps(double ms) const {
    if (ms > kMaxMs) return kNever;
    if (ms < -kMaxMs) return -kNever;
    return static_cast<std::int64_t>(std::floor(ms * (1 / this->ms(1)) + 0.5));
  }

  /// Rounded up: for refractory periods. `ms` is not negative.
  [[nodiscard]] std::int64_t steps_up(double ms) const {
    return ms > kMaxMs ? kNever : (tics(ms) + tics_per_step_ - 1) / tics_per_step_;
  }

  [[nodiscard]] double ms(std::int64_t steps) const {
    return static_cast<double>(steps) * static_cast<double>(tics_per_step_) / kTicsPerMs;
  }

  [[nodiscard]] std::int64_t tics_per_step() const { return tics_per_step_; }

 private:
  static std::int64_t tics(double ms) { return std::llround(ms * kTicsPerMs); }

  std::int64_t tics_per_step_;
};

}  // namespace wireloom::snn
