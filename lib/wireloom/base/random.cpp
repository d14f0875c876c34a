#include "wireloom/base/random.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace wireloom {
namespace {

std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32U); }

}  // namespace

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::uint64_t key) {
  std::uint32_t key0 = low(key);
  std::uint32_t key1 = high(key);
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {high(second) ^ counter[1] ^ key0, low(second), high(first) ^ counter[3] ^ key1,
               low(first)};
  }
  return counter;
}

RandomStream::RandomStream(std::uint64_t seed, std::initializer_list<std::uint64_t> keys)
    : seed_(seed) {
  for (const std::uint64_t key : keys) stream_ = mix_bits(stream_, key);
}

void RandomStream::refill() {
  for (std::size_t i = 0; i < block_.size(); i += 4, ++counter_) {
    const auto words = philox({low(counter_), high(counter_), low(stream_), high(stream_)}, seed_);
    std::copy(words.begin(), words.end(), &block_[i]);
  }
  used_ = 0;
}

double RandomStream::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace wireloom
