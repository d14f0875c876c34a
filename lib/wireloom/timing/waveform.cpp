#include "wireloom/timing/waveform.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace wireloom::timing {
namespace {

// The root of a function that rises from below zero at `low` to above it at `high`, by the Illinois
// form of regula falsi.
template <typename Function>
double rising_root(double low, double high, const Function& function) {
  double at_low = function(low);
  double at_high = function(high);
  if (at_low >= 0) return low;
  if (at_high <= 0) return high;
  double root = low;
  for (int step = 0, side = 0; step < 40; ++step) {
    const double last = std::exchange(root, (low * at_high - high * at_low) / (at_high - at_low));
    if (std::abs(root - last) < 1e-5 * root) break;
    const double value = function(root);
    (value < 0 ? low : high) = root;
    (value < 0 ? at_low : at_high) = value;
    if (side == (value < 0 ? -1 : 1)) (value < 0 ? at_high : at_low) /= 2;
    side = value < 0 ? -1 : 1;
  }
  return root;
}

// A ramp from 0 to 1 through a filter whose step response is 1 - sum(weight * exp(-t / tau)).
struct FilteredRamp {
  double ramp = 1;
  std::array<double, 2> weight = {1, 0};
  std::array<double, 2> tau = {};

  // Under a ramp of slope 1 that never ends.
  [[nodiscard]] double rise(double t) const {
    if (t <= 0) return 0;
    double value = t;
    for (std::size_t pole = 0; pole < tau.size(); ++pole) {
      if (tau[pole] > 0) value += weight[pole] * tau[pole] * std::expm1(-t / tau[pole]);
    }
    return value;
  }

  [[nodiscard]] double crossing(double level) const {
    const double earliest = level * ramp;
    const double latest = ramp + (tau[0] + tau[1]) * (1 - std::log(1 - level));
    return rising_root(earliest, latest,
                       [&](double t) { return (rise(t) - rise(t - ramp)) / ramp - level; });
  }
};

// All times are shares of the swing in the gate's table.
class DriverSolver {
 public:
  static constexpr std::size_t kSamples = 200;

  explicit DriverSolver(const chip::Thresholds& given)
      : lower_(std::clamp(given.lower, 0.01, 0.48)), upper_(std::clamp(given.upper, 0.52, 0.99)) {
    for (std::size_t sample = 0; sample <= kSamples; ++sample) {
      const FilteredRamp wave = with_tail(static_cast<double>(sample) / kSamples);
      const double first_half = wave.crossing(0.5) - wave.crossing(lower_);
      const double swing = first_half / (0.5 - lower_);
      taus_.push_back(wave.tau[0] / swing);
      ramps_.push_back(wave.ramp / swing);
      skews_.push_back((wave.crossing(upper_) - wave.crossing(0.5)) / first_half);
    }
  }

  static FilteredRamp with_tail(double tail) {
    return {std::max(1 - tail, 1e-4), {1, 0}, {tail, 0}};
  }

  [[nodiscard]] double swing(const FilteredRamp& wave) const {
    return (wave.crossing(upper_) - wave.crossing(lower_)) / (upper_ - lower_);
  }

  // `gate` is the driver's resistance times the whole load.
  [[nodiscard]] WaveformTable::AtDriver solve(double gate, double far, double far_share) const {
    const double near = gate * (1 - far_share);
    const double sum = gate + far;
    const double slow = (sum + std::sqrt(std::max(sum * sum - 4 * far * near, 1e-18))) / 2;
    const double fast = far * near / slow;
    const double weight = (slow - far) / (slow - fast);
    FilteredRamp real{1, {weight, 1 - weight}, {slow, fast}};
    // The gate's tables hold no ramp for a load that alone is slower than they are.
    const double most = std::min(1.0, kLargestTau * taus_.back() / gate);
    if (most <= 1 - far_share) return {};
    const double share = rising_root(std::max(1 - far_share, 1e-6), most, [&](double trial) {
      const double until = std::min(1.0, kChargeTime * ramp_for(gate * trial));
      return charge({1, {1, 0}, {gate * trial, 0}}, until) - charge(real, until);
    });
    real.ramp = ramp_for(gate * share);
    const double low = real.crossing(lower_);
    const double middle = real.crossing(0.5);
    const double high = real.crossing(upper_);
    return {static_cast<float>(share), static_cast<float>((high - low) / (upper_ - lower_)),
            static_cast<float>(index_of(skews_, (high - middle) / (middle - low)) / kSamples)};
  }

 private:
  static constexpr double kLargestTau = 0.98;
  // The charge is counted over the table's swing, but no longer than so many ramps.
  static constexpr double kChargeTime = 1.4;

  // Through the driver's resistor, under a ramp of slope 1.
  static double charge(const FilteredRamp& wave, double until) {
    double sum = 0;
    for (std::size_t pole = 0; pole < wave.tau.size(); ++pole) {
      const double tau = wave.tau[pole];
      if (tau > 0) sum += wave.weight[pole] * tau * (until + tau * std::expm1(-until / tau));
    }
    return sum;
  }

  static double index_of(const std::vector<double>& rising, double value) {
    const auto above = std::upper_bound(rising.begin() + 1, rising.end() - 1, value);
    const double step = above[0] - above[-1];
    return (above - rising.begin() - 1) +
           (step > 0 ? std::clamp((value - above[-1]) / step, 0.0, 1.0) : 0);
  }

  // The ramp that takes as long as the table from the lower threshold to half the supply.
  [[nodiscard]] double ramp_for(double tau) const {
    const double at = index_of(taus_, tau);
    const auto index = std::min(static_cast<std::size_t>(at), kSamples - 1);
    return std::lerp(ramps_[index], ramps_[index + 1], at - index);
  }

  double lower_;
  double upper_;
  std::vector<double> taus_;
  std::vector<double> ramps_;
  std::vector<double> skews_;
};

// The ratio at a point of an axis that runs from zero to infinity.
double ratio_at(std::size_t point, std::size_t points, double middle) {
  const double share = std::clamp(static_cast<double>(point) / (points - 1), 1e-5, 0.99);
  return middle * share / (1 - share);
}

}  // namespace

WaveformTable::WaveformTable(const chip::Thresholds& thresholds) : thresholds_(thresholds) {
  const DriverSolver solver(thresholds);
  step_swing_ = solver.swing(DriverSolver::with_tail(1));
  for (std::size_t gate = 0; gate < kGates; ++gate) {
    for (std::size_t wire = 0; wire < kWires; ++wire) {
      for (std::size_t share = 0; share < kShares; ++share) {
        const AtDriver at =
            solver.solve(std::numbers::ln2 * ratio_at(gate, kGates, kGateScale),
                         ratio_at(wire, kWires, kWireScale),
                         std::clamp(static_cast<double>(share) / (kShares - 1), 1e-4, 1 - 1e-4));
        drivers_.push_back({at.load_share, at.swing_ratio, at.tail, 0});
      }
    }
  }
  for (std::size_t tail = 0; tail < kTails; ++tail) {
    const FilteredRamp driver = DriverSolver::with_tail(static_cast<double>(tail) / (kTails - 1));
    const double swing = solver.swing(driver);
    const double middle = driver.crossing(0.5);
    for (std::size_t pole = 0; pole < kPoles; ++pole) {
      const double ratio = std::max(ratio_at(pole, kPoles, kWireScale), 2e-3);
      const double own = driver.tau[0];
      const double elmore =
          ratio * swing * (std::abs(ratio * swing - own) < 1e-4 * own ? 1.001 : 1);
      const FilteredRamp sink{
          driver.ramp, {own / (own - elmore), elmore / (elmore - own)}, {own, elmore}};
      // Divided by what at_sink() multiplies with, it stays bounded.
      const double part = solver.swing(sink) / swing / (1 + ratio / kWireScale);
      sinks_.push_back({static_cast<float>((sink.crossing(0.5) - middle) / elmore),
                        pole == 0 ? 1 : static_cast<float>(part), 0, 0});
    }
  }
}

}  // namespace wireloom::timing
