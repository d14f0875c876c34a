#pragma once

#include <algorithm>
#include <vector>

#include "wireloom/snn/connect/synapse_source.h"

namespace wireloom::snn {

/// Some neurons, numbered from 0 in their order.
class NeuronSet {
 public:
  NeuronSet(const Network& network, const PopulationSet& populations) {
    for (const std::uint32_t index : populations) {
      const Population& population = network.populations[index];
      if (ranges_.empty() || ranges_.back().end != population.first) {
        ranges_.push_back({population.first, population.first});
        starts_.push_back(size_);
      }
      ranges_.back().end += population.size;
      size_ += population.size;
    }
  }

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] const std::vector<NeuronRange>& ranges() const { return ranges_; }

  [[nodiscard]] NeuronRange hull() const {
    return ranges_.empty() ? NeuronRange{} : NeuronRange{ranges_[0].first, ranges_.back().end};
  }

  [[nodiscard]] NeuronId operator[](std::uint32_t index) const {
    if (ranges_.size() == 1) return ranges_[0].first + index;
    const std::size_t range = std::ranges::upper_bound(starts_, index) - starts_.begin() - 1;
    return ranges_[range].first + index - starts_[range];
  }

  /// How many members are below `neuron`: its index, if it is one.
  [[nodiscard]] std::uint32_t count_below(NeuronId neuron) const {
    const std::size_t range =
        std::ranges::upper_bound(ranges_, neuron, {}, &NeuronRange::end) - ranges_.begin();
    if (range == ranges_.size()) return size_;
    return starts_[range] + std::max(neuron, ranges_[range].first) - ranges_[range].first;
  }

  /// Its index, or kNotHere.
  [[nodiscard]] std::uint32_t find(NeuronId neuron) const {
    const std::uint32_t index = count_below(neuron);
    return index < size_ && (*this)[index] == neuron ? index : kNotHere;
  }

 private:
  std::vector<NeuronRange> ranges_;
  std::vector<std::uint32_t> starts_;
  std::uint32_t size_ = 0;
};

}  // namespace wireloom::snn
