#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "wireloom/snn/models/poisson.h"
#include "wireloom/snn/network/network.h"

namespace wireloom::snn {

/// An input as one population feels it, in steps and with its delay taken into account. In a step,
/// each drive in turn adds `Real(count) * Real(amount)` to its lane, after the synapses' sum; a
/// Poisson count is `table.count(neuron_word(step_key(stream, step), member))`.
struct Drive {
  Input::Kind kind = Input::Kind::kPoisson;
  double amount = 0;  ///< The weight, or the DC amplitude.
  std::uint32_t lane = 0;
  std::int64_t first_step = 0;  ///< kPoisson and kDc act from here up to, but not in, end_step.
  std::int64_t end_step = 0;
  std::uint64_t stream = 0;
  PoissonTable table = {};
  std::vector<std::int64_t> steps = {};  ///< kSpikes: ascending, with repeats.

  [[nodiscard]] bool acts_in(std::int64_t step) const {
    return step >= first_step && step < end_step;
  }
  [[nodiscard]] std::size_t spikes_in(std::int64_t step) const {
    return std::ranges::equal_range(steps, step).size();
  }
};

}  // namespace wireloom::snn
