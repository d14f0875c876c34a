#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cwchar>
#include <type_traits>
#include <utility>
#include <vector>

#include "wireloom/simd/aligned_vector.h"
#include "wireloom/snn/engine/vectorise.h"
#include "wireloom/snn/models/neuron_model.h"

namespace wireloom::snn {

namespace detail {
/// Who fired in a chunk, as wide characters for the sake of the C library's fast search.
alignas(64) inline thread_local std::array<wchar_t, kChunkNeurons> fired_flags;
}  // namespace detail

/// Neurons of a model in models/point/: an array for each variable.
template <typename Real, typename Dynamics>
class PointGroup final : public NeuronGroup {
 public:
  std::vector<Dynamics> dynamics;  ///< One for all neurons, or one for each.
  std::array<simd::AlignedVector<Real>, Dynamics::kVariables> variables;
  simd::AlignedVector<std::int32_t> refractory;
  /// The constant current of each neuron, to which a step adds Real(Chunk::current_pa).
  simd::AlignedVector<Real> current;
  bool one_current = false;  ///< All of `current` is equal.

  void step(const Chunk& chunk, std::vector<std::uint32_t>& fired) override {
    Loop<const Real> loop = loop_over<const Real>(chunk);
    for (int k = 0; k < Dynamics::kPorts; ++k) loop.input[k] = chunk.input<Real>(k);
    report(dynamics.size() == 1 ? vectorised(loop) : loop.run(&dynamics[chunk.begin], 1), chunk,
           fired);
  }

  bool step_on_sums(const Chunk& chunk, std::int32_t* sums, std::size_t port_stride, float unit,
                    std::vector<std::uint32_t>& fired) override {
    if constexpr (std::is_same_v<Real, float>) {
      if (dynamics.size() != 1) return false;
      Loop<std::int32_t> loop = loop_over<std::int32_t>(chunk);
      loop.unit = unit;
      for (int k = 0; k < Dynamics::kPorts; ++k) loop.input[k] = sums + k * port_stride;
      report(vectorised(loop), chunk, fired);
      return true;
    }
    return false;
  }

  [[nodiscard]] double voltage_mv(std::uint32_t neuron) const override {
    return variables[0][neuron] + dynamics[dynamics.size() == 1 ? 0 : neuron].rest_mv;
  }

  std::vector<Column> state() override {
    std::vector<Column> columns = {{refractory.data(), sizeof(std::int32_t)}};
    for (auto& variable : variables) columns.push_back({variable.data(), sizeof(Real)});
    return columns;
  }

 private:
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  template <typename Input>
  struct Loop {
    std::size_t count;
    const Dynamics* shared;
    Real* state[Dynamics::kVariables];
    Input* input[Dynamics::kPorts];
    std::int32_t* refractory;
    const Real* current;
    wchar_t* fired;
    Real extra_current;
    Real unit;

    bool operator()() const {
      const Dynamics constants = *shared;
      return run(&constants, 0);
    }

    /// False if a variable is no longer finite.
    bool run(const Dynamics* constants, std::size_t stride) const {
      Bits largest = 0;
      WIRELOOM_INDEPENDENT_ITERATIONS
      for (std::size_t i = 0; i < count; ++i) {
        Real x[Dynamics::kVariables];
        Real in[Dynamics::kPorts];
        for (int k = 0; k < Dynamics::kVariables; ++k) x[k] = state[k][i];
        for (int k = 0; k < Dynamics::kPorts; ++k) in[k] = take(input[k][i]);
        std::int32_t left = refractory[i];
        fired[i] = constants[i * stride].step(x, left, in, current[i] + extra_current) ? 1 : 0;
        refractory[i] = left;
        for (int k = 0; k < Dynamics::kVariables; ++k) state[k][i] = x[k];
        for (int k = 1; k < Dynamics::kVariables; ++k) x[0] += x[k];
        largest = std::max(largest, std::bit_cast<Bits>(std::abs(x[0])));
      }
      return std::isfinite(std::bit_cast<Real>(largest));
    }

    Real take(const Real& value) const { return value; }
    Real take(std::int32_t& sum) const { return static_cast<Real>(std::exchange(sum, 0)) * unit; }
  };

  static wchar_t* flags() { return detail::fired_flags.data(); }

  template <typename Input>
  Loop<Input> loop_over(const Chunk& chunk) {
    Loop<Input> loop{chunk.count,
                     dynamics.data(),
                     {},
                     {},
                     &refractory[chunk.begin],
                     &current[one_current ? 0 : chunk.begin],
                     flags(),
                     static_cast<Real>(chunk.current_pa),
                     1};
    for (int k = 0; k < Dynamics::kVariables; ++k) loop.state[k] = &variables[k][chunk.begin];
    return loop;
  }

  void report(bool finite, const Chunk& chunk, std::vector<std::uint32_t>& fired) const {
    if (!finite) throw NotFinite{first_not_finite(chunk.begin)};
    const wchar_t* first = flags();
    const wchar_t* end = first + chunk.count;
    for (const wchar_t* at = first; (at = std::wmemchr(at, 1, end - at)) != nullptr; ++at) {
      fired.push_back(chunk.begin + (at - first));
    }
  }

  [[nodiscard]] std::uint32_t first_not_finite(std::uint32_t begin) const {
    for (std::uint32_t i = begin; i < current.size(); ++i) {
      Real sum = 0;
      for (const auto& variable : variables) sum += variable[i];
      if (!std::isfinite(sum)) return i;
    }
    return begin;
  }
};

}  // namespace wireloom::snn
