#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cwchar>
#include <limits>
#include <vector>

#include "wireloom/simd/aligned_vector.h"
#include "wireloom/snn/engine/vectorise.h"
#include "wireloom/snn/models/neuron_model.h"

namespace wireloom::snn {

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
    // Wide characters, for the sake of the C library's fast search.
    alignas(64) std::array<wchar_t, kChunkNeurons> flags;
    Loop loop{.count = chunk.count,
              .refractory = &refractory[chunk.begin],
              .current = &current[one_current ? 0 : chunk.begin],
              .extra_current = static_cast<Real>(chunk.current_pa),
              .fired = flags.data()};
    for (int k = 0; k < Dynamics::kVariables; ++k) loop.state[k] = &variables[k][chunk.begin];
    for (int k = 0; k < Dynamics::kPorts; ++k) loop.input[k] = chunk.input<Real>(k);
    const bool finite = dynamics.size() == 1
                            ? vectorised([loop, shared = dynamics[0]] { return loop(&shared, 0); })
                            : loop(&dynamics[chunk.begin], 1);
    if (!finite) throw NotFinite{first_not_finite(chunk.begin)};
    const wchar_t* end = flags.data() + chunk.count;
    for (const wchar_t* at = flags.data(); (at = std::wmemchr(at, 1, end - at)) != nullptr; ++at) {
      fired.push_back(chunk.begin + (at - flags.data()));
    }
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
  struct Loop {
    std::size_t count;
    Real* state[Dynamics::kVariables] = {};
    const Real* input[Dynamics::kPorts] = {};
    std::int32_t* refractory;
    const Real* current;
    Real extra_current;
    wchar_t* fired;

    /// False if a variable is no longer finite.
    bool operator()(const Dynamics* constants, std::size_t stride) const {
      const Loop self = *this;
      std::int32_t faults = 0;
      WIRELOOM_INDEPENDENT_ITERATIONS
      for (std::size_t i = 0; i < self.count; ++i) {
        Real x[Dynamics::kVariables];
        Real in[Dynamics::kPorts];
        for (int k = 0; k < Dynamics::kVariables; ++k) x[k] = self.state[k][i];
        for (int k = 0; k < Dynamics::kPorts; ++k) in[k] = self.input[k][i];
        std::int32_t left = self.refractory[i];
        const Real drive = self.current[i] + self.extra_current;
        self.fired[i] = constants[i * stride].step(x, left, in, drive) ? 1 : 0;
        self.refractory[i] = left;
        Real sum = drive;
        for (int k = 0; k < Dynamics::kVariables; ++k) {
          self.state[k][i] = x[k];
          sum += x[k];
        }
        faults |= std::abs(sum) <= std::numeric_limits<Real>::max() ? 0 : 1;
      }
      return faults == 0;
    }
  };

  [[nodiscard]] std::uint32_t first_not_finite(std::uint32_t begin) const {
    for (std::uint32_t i = begin; i < current.size(); ++i) {
      Real sum = current[i];
      for (const auto& variable : variables) sum += variable[i];
      if (!std::isfinite(sum)) return i;
    }
    return begin;
  }
};

}  // namespace wireloom::snn
