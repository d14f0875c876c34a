#pragma once

#include <cstdint>

#include "wireloom/device/block.h"

namespace wireloom::testing {

/// Counts its index's last digit, and notes when its turn came.
struct Tally {
  device::Span<std::int64_t> counts;
  device::Span<std::uint32_t> next_turn;
  device::Span<std::uint32_t> turn_of;

  WIRELOOM_HOST_DEVICE void operator()(std::size_t index) const {
    device::atomic_add(counts[index % 10], -1);
    turn_of[index] = device::atomic_add(next_turn[0], 1);
  }
};

/// Each block reverses a row through shared memory, and sums it.
struct ReverseRows {
  static constexpr int kMaxThreads = 128;
  device::Span<int> rows;
  device::Span<int> sums;

  WIRELOOM_HOST_DEVICE void operator()(device::Block& block) const {
    const int width = block.threads();
    const auto row = rows.part(block.index() * width, width);
    const auto mirror = block.shared<int>(width);
    const auto scratch = block.shared<int>(width);
    device::PerThread<int> own(block);
    block.each_thread([&](int thread) { own[thread] = row[thread]; });
    block.each_thread([&](int thread) { mirror[width - 1 - thread] = own[thread]; });
    block.each(width, [&](int item) { row[item] = mirror[item]; });
    const int sum = block.sum(width, scratch, [&](int item) { return row[item]; });
    block.each(1, [&](int) { sums[block.index()] = sum; });
  }
};

}  // namespace wireloom::testing
