#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace wireloom {

/// A stateless hash of its arguments (SplitMix64's finaliser), for a random value that belongs to
/// a thing, such as (seed, level, vertex), and not to the order of the work.
template <typename... Rest>
constexpr std::uint64_t mix_bits(std::uint64_t first, Rest... rest) {
  std::uint64_t z = first + 0x9E3779B97F4A7C15;
  if constexpr (sizeof...(rest) > 0) z += mix_bits(rest...);
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EB;
  return z ^ (z >> 31U);
}

/// Philox 4x32-10 (Salmon et al., 2011). Written out, so that a cluster need not have Random123.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::uint64_t key);

/// Counter-based random numbers. Streams with different keys are independent, so key a stream by
/// its task, never by its thread. The same on every standard library.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t seed, std::initializer_list<std::uint64_t> keys = {});

  std::uint32_t next32() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }

  std::uint64_t next() {
    const std::uint64_t high = next32();
    return high << 32U | next32();
  }

  /// In 0..count-1, with a bias below count / 2^32.
  std::uint32_t below(std::uint32_t count) { return std::uint64_t{next32()} * count >> 32U; }

  /// Strictly between 0 and 1, with 32 random bits.
  double uniform() { return (next32() + 0.5) * 0x1p-32; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }

  /// Mean 0, deviation 1.
  double normal();

  template <typename Range>
  void shuffle(Range&& values) {
    for (auto left = static_cast<std::uint32_t>(std::size(values)); left > 1; --left) {
      std::swap(values[left - 1], values[below(left)]);
    }
  }

 private:
  void refill();

  std::uint64_t seed_;
  std::uint64_t stream_ = 0;
  std::uint64_t counter_ = 0;
  std::array<std::uint32_t, 32> block_{};
  std::size_t used_ = block_.size();
};

}  // namespace wireloom
