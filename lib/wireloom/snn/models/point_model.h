#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "wireloom/device/portable.h"
#include "wireloom/snn/network/network.h"
#include "wireloom/snn/network/time_grid.h"

// What a header in models/point/ is written against. The build finds the header by its name,
// NAME.h, and it defines `struct NAME::Model` with:
//
//   parameters()          the names and defaults
//   kVoltage, kCurrent    the names of the starting voltage and of the constant current
//   variant(population)   picks one of two forms of the dynamics, such as one with merged currents
//   Dynamics<Real, bool>  a neuron's constants, made from its Parameters, with
//     kPorts              its inputs: excitatory and inhibitory, or one for both
//     kVariables          its state; variable 0 is V - rest_mv, and the others start at 0
//     refractory_steps    what a spike, and only a spike, sets `refractory` to
//     step(state, refractory, input, current)
//                         one step, true if the neuron fires. It runs in vectors and on a GPU, so
//                         it selects rather than branches.

namespace wireloom::snn {

/// One neuron's parameters. Each accessor throws an InputError for a value that it rules out.
class Parameters {
 public:
  static constexpr std::uint32_t kAllNeurons = 0xFFFFFFFF;

  /// `values` go with the names of `schema`. `member` is for messages.
  Parameters(const Population& population, std::span<const ModelSchema::Parameter> schema,
             std::span<const double> values, double dt_ms, std::uint32_t member)
      : population_(population), schema_(schema), values_(values), dt_ms_(dt_ms), member_(member) {}

  double operator[](std::string_view name) const;
  [[nodiscard]] double positive(std::string_view name) const;

  /// The value of `name`, which must be below that of `limit`.
  [[nodiscard]] double below(std::string_view name, std::string_view limit) const;

  /// A time that is not negative, in steps: rounded up, or down.
  [[nodiscard]] std::int32_t steps_up(std::string_view name) const;
  [[nodiscard]] std::int32_t steps_down(std::string_view name) const;

  [[nodiscard]] double dt_ms() const { return dt_ms_; }

  [[noreturn]] void fail(std::string_view name, std::string_view wish) const;

 private:
  const Population& population_;
  std::span<const ModelSchema::Parameter> schema_;
  std::span<const double> values_;
  double dt_ms_;
  std::uint32_t member_;
};

/// Whether two parameters with the same default have one value throughout a population.
bool same_everywhere(const Population& population, std::string_view a, std::string_view b,
                     double fallback);

/// NEST's parameters of every integrate-and-fire model, and `more`.
std::vector<ModelSchema::Parameter> iaf_parameters(std::vector<ModelSchema::Parameter> more);

/// Exact integration of a leaky membrane over one step (Rotter and Diesmann 1999).
struct Propagators {
  double dt_ms;
  double tau_ms;
  double capacitance_pf;

  /// What a step adds to V - E_L for each mV of it. Floats keep more of this than of exp(-dt/tau).
  [[nodiscard]] double leak() const;

  // What a step adds to V for each unit of a current that is constant, that decays with `tau_syn`,
  // or that rises as an alpha function. Exact also where tau_syn is at or near tau_ms.
  [[nodiscard]] double of_constant() const;
  [[nodiscard]] double of_decaying(double tau_syn_ms) const;
  [[nodiscard]] double of_rising(double tau_syn_ms) const;
};

/// The leak, threshold, reset and refractory period that NEST's models share.
template <typename Real>
struct Membrane {
  double rest_mv;
  Real leak;
  Real gain;
  Real threshold;
  Real reset;
  std::int32_t refractory_steps;

  explicit Membrane(const Parameters& p)
      : rest_mv(p["E_L"]),
        leak(propagators(p).leak()),
        gain(propagators(p).of_constant()),
        threshold(p["V_th"] - rest_mv),
        reset(p.below("V_reset", "V_th") - rest_mv),
        refractory_steps(p.steps_up("t_ref")) {}

  static Propagators propagators(const Parameters& p) {
    return {p.dt_ms(), p.positive("tau_m"), p.positive("C_m")};
  }

  /// Where the voltage `y` goes if the neuron is not refractory. `synaptic` is in mV.
  [[nodiscard]] WIRELOOM_HOST_DEVICE Real moved(Real y, Real current, Real synaptic) const {
    return y + (leak * y + gain * current + synaptic);
  }

  /// Ends a step: takes `next` or counts down, then tests the threshold.
  WIRELOOM_HOST_DEVICE bool settle(Real& y, std::int32_t& refractory, Real next) const {
    const Real now = refractory == 0 ? next : y;
    const bool fires = now >= threshold;
    const std::int32_t left = refractory > 1 ? refractory - 1 : 0;
    y = fires ? reset : now;
    refractory = fires ? refractory_steps : left;
    return fires;
  }
};

}  // namespace wireloom::snn
