#pragma once

#include <array>
#include <vector>

#include "wireloom/timing/names.h"

namespace wireloom::timing {

/// How resistive wires shape a gate's output, after Dartu, Menezes and Pileggi (1996): the gate is
/// a ramp behind a resistor, fitted to its tables at the capacitance that draws as much charge as
/// the real load. OpenSTA solves that for each arc. It depends on three ratios only, so we solve it
/// once on a grid.
class WaveformTable {
 public:
  struct AtDriver {
    float load_share = 1;   ///< The effective capacitance, of the total.
    float swing_ratio = 1;  ///< The waveform's, to the table's at that capacitance.
    float tail = 0;         ///< From 0 for a ramp to 1 for an exponential.
  };
  struct AtSink {
    float delay_ratio = 1;  ///< To the Elmore delay.
    float swing_ratio = 1;  ///< To the driver's.
  };

  explicit WaveformTable(const chip::Thresholds& thresholds);

  [[nodiscard]] const chip::Thresholds& thresholds() const { return thresholds_; }

  /// `gate_ns` is the slope of the gate's delay times the total load, and `far_ns` and `far_share`
  /// describe the load's pi model. `swing_ns` is positive.
  [[nodiscard]] AtDriver at_driver(float swing_ns, float gate_ns, float far_ns,
                                   float far_share) const {
    const auto [i, di] = place<kGates>(gate_ns / (gate_ns + kGateScale * swing_ns));
    const auto [j, dj] = place<kWires>(far_ns / (far_ns + kWireScale * swing_ns));
    const auto [k, dk] = place<kShares>(far_share);
    const Lanes* cell = &drivers_[(i * kWires + j) * kShares + k];
    const auto plane = [&, dj = dj, dk = dk](const Lanes* at) {
      return mix(mix(at[0], at[1], dk), mix(at[kShares], at[kShares + 1], dk), dj);
    };
    const Lanes value = mix(plane(cell), plane(cell + kWires * kShares), di);
    return {value[0], value[1], value[2]};
  }

  [[nodiscard]] AtSink at_sink(float swing_ns, float tail, float elmore_ns) const {
    const auto [i, di] = place<kTails>(tail);
    const float share = elmore_ns / (elmore_ns + kWireScale * swing_ns);
    const auto [j, dj] = place<kPoles>(share);
    const Lanes* cell = &sinks_[i * kPoles + j];
    const Lanes value = mix(mix(cell[0], cell[1], dj), mix(cell[kPoles], cell[kPoles + 1], dj), di);
    return {value[0], value[1] * (1 + elmore_ns / (kWireScale * swing_ns))};
  }

  /// For a step through one pole of 1 ns.
  [[nodiscard]] float step_swing_ns() const { return step_swing_; }

 private:
  using Lanes = std::array<float, 4>;

  static constexpr std::size_t kGates = 25;
  static constexpr std::size_t kWires = 17;
  static constexpr std::size_t kShares = 7;
  static constexpr std::size_t kTails = 17;
  static constexpr std::size_t kPoles = 33;
  // The ratios to the swing that lie in the middle of their axes.
  static constexpr float kGateScale = 0.5F;
  static constexpr float kWireScale = 0.25F;

  template <std::size_t kPoints>
  static chip::AxisPlace place(float share) {
    const float at = std::clamp(share, 0.0F, 1.0F) * (kPoints - 1);
    const auto index = std::min(static_cast<std::uint32_t>(at), std::uint32_t{kPoints - 2});
    return {index, at - static_cast<float>(index)};
  }

  static Lanes mix(const Lanes& a, const Lanes& b, float share) {
    Lanes result;
    for (std::size_t lane = 0; lane < result.size(); ++lane)
      result[lane] = a[lane] + share * (b[lane] - a[lane]);
    return result;
  }

  chip::Thresholds thresholds_;
  float step_swing_;
  std::vector<Lanes> drivers_;
  std::vector<Lanes> sinks_;
};

}  // namespace wireloom::timing
