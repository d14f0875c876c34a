#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "wireloom/snn/connect/neuron_set.h"

namespace wireloom::snn {

/// A projection's rule: which pairs it connects, without their weights and delays.
class PairRule {
 public:
  /// Random bits for each pair of a batch, from which to draw its weight and delay.
  using Seeds = std::array<std::uint64_t, SynapseBatch::kCapacity>;
  using Flush = std::function<void(SynapseBatch&, const Seeds&)>;

  PairRule(const Network& network, const Projection& projection);

  [[nodiscard]] const NeuronSet& sources() const { return sources_; }
  [[nodiscard]] const NeuronSet& targets() const { return targets_; }

  /// Hands over the pairs that end in `wanted`, with `source` and `target` filled in. The time is
  /// in proportion to their number, but for a fixed out-degree and for a fixed total without
  /// multapses, where all pairs are drawn.
  void list(const Targets& wanted, const Flush& flush) const;

 private:
  class Lister;

  Rule rule_;
  double probability_;
  std::uint64_t count_;
  bool autapses_;
  bool multapses_;
  std::uint64_t key_;
  NeuronSet sources_;
  NeuronSet targets_;
  NeuronSet both_;
};

}  // namespace wireloom::snn
