#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/base/random.h"
#include "wireloom/device/portable.h"

namespace wireloom::snn {

WIRELOOM_HOST_DEVICE inline std::uint32_t scramble(std::uint32_t x) {
  x = (x ^ (x >> 16U)) * 0x21F0AAADU;
  x = (x ^ (x >> 15U)) * 0x735A2D97U;
  return x ^ (x >> 15U);
}

/// The key of neuron_word() for one step of a stream.
WIRELOOM_HOST_DEVICE inline std::uint64_t step_key(std::uint64_t stream, std::int64_t step) {
  return mix_bits(stream, static_cast<std::uint64_t>(step));
}

/// 32 random bits for a neuron in a step. All in 32-bit arithmetic, so that it vectorises.
WIRELOOM_HOST_DEVICE inline std::uint32_t neuron_word(std::uint64_t key, std::uint32_t member) {
  return scramble(scramble(member ^ static_cast<std::uint32_t>(key)) +
                  static_cast<std::uint32_t>(key >> 32U));
}

/// The number of the ascending `bounds` that are below `word`.
WIRELOOM_HOST_DEVICE inline std::uint32_t bounds_below(const std::uint32_t* bounds,
                                                       std::uint32_t size, std::uint32_t word) {
  std::uint32_t low = 0;
  while (low < size) {
    const std::uint32_t middle = (low + size) / 2;
    if (bounds[middle] < word) {
      low = middle + 1;
    } else {
      size = middle;
    }
  }
  return low;
}

/// A Poisson distribution, inverted: a random word gives `least` plus the bounds below it.
struct PoissonTable {
  static constexpr double kMaxMean = 1e7;
  static constexpr std::uint32_t kBlock = 8;

  std::uint32_t least = 0;
  std::vector<std::uint32_t> bounds;  ///< Padded to whole blocks with bounds that no word passes.

  PoissonTable() = default;
  explicit PoissonTable(double mean);

  [[nodiscard]] std::uint32_t count(std::uint32_t word) const {
    return least + bounds_below(bounds.data(), static_cast<std::uint32_t>(bounds.size()), word);
  }
  [[nodiscard]] std::uint32_t most() const { return count(0xFFFFFFFF); }

  /// count(neuron_word(key, member)) for each of `size` members, at most kChunkNeurons.
  void draw(std::uint64_t key, const std::uint32_t* members, std::uint32_t size,
            std::int32_t* counts) const;
};

}  // namespace wireloom::snn
