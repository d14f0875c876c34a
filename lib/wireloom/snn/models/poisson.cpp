#include "wireloom/snn/models/poisson.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "wireloom/simd/vectorise.h"
#include "wireloom/snn/models/neuron_model.h"

namespace wireloom::snn {

PoissonTable::PoissonTable(double mean) {
  // Chances relative to the likeliest count, out to where 32 bits can no longer tell.
  const auto mode = static_cast<std::uint32_t>(mean);
  const auto reach = static_cast<std::uint32_t>(8 * std::sqrt(mean) + 16);
  least = mode - std::min(mode, reach);
  std::vector<double> chances(mode - least + reach);
  chances[mode - least] = 1;
  for (std::size_t i = mode - least; i + 1 < chances.size(); ++i) {
    chances[i + 1] = chances[i] * mean / static_cast<double>(least + i + 1);
  }
  for (std::size_t i = mode - least; i > 0; --i) {
    chances[i - 1] = chances[i] * static_cast<double>(least + i) / mean;
  }
  std::partial_sum(chances.begin(), chances.end(), chances.begin());
  for (const double cumulative : chances) {
    const double words = std::round(cumulative / chances.back() * 0x1p32);
    if (words >= 0x1p32) break;
    if (words == 0) {
      ++least;
    } else {
      bounds.push_back(static_cast<std::uint32_t>(words - 1));
    }
  }
  bounds.resize((bounds.size() / kBlock + 1) * kBlock, 0xFFFFFFFF);
}

void PoissonTable::draw(std::uint64_t key, const std::uint32_t* members, std::uint32_t size,
                        std::int32_t* counts) const {
  alignas(64) std::array<std::uint32_t, kChunkNeurons> storage;
  std::uint32_t* words = storage.data();
  constexpr std::size_t kLongestScanned = 256;
  if (bounds.size() > kLongestScanned) {
    for (std::uint32_t i = 0; i < size; ++i) counts[i] = count(neuron_word(key, members[i]));
    return;
  }
  simd::vectorised([=, first = bounds.data(), end = bounds.data() + bounds.size(), base = least] {
    std::uint32_t highest = 0;
    WIRELOOM_INDEPENDENT_ITERATIONS
    for (std::size_t i = 0; i < size; ++i) {
      words[i] = neuron_word(key, members[i]);
      highest = std::max(highest, words[i]);
      counts[i] = base;
    }
    for (const std::uint32_t* next = first; next < end && *next < highest; next += kBlock) {
      std::array<std::uint32_t, kBlock> block;
      std::copy_n(next, kBlock, block.begin());
      WIRELOOM_INDEPENDENT_ITERATIONS
      for (std::size_t i = 0; i < size; ++i) {
        std::int32_t sum = counts[i];
        for (const std::uint32_t bound : block) sum += bound < words[i] ? 1 : 0;
        counts[i] = sum;
      }
    }
  });
}

}  // namespace wireloom::snn
