#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "wireloom/device/emulated_device.h"
#include "wireloom/device/portable.h"

namespace wireloom::device {

// What every supported card allows.
constexpr int kMaxBlockThreads = 1024;
constexpr std::size_t kMaxSharedBytes = 48 * 1024;

/// Threads that work together, in phases. What a body does outside each_thread() is done by every
/// thread on a GPU and once on the emulated grid, so it may read memory and steer loops, but must
/// write only its own local variables. A phase writes only memory and PerThread values.
class Block {
 public:
  WIRELOOM_HOST_DEVICE Block(std::size_t index, int threads, Span<std::byte> shared,
                             std::uint64_t key)
      : index_(index), threads_(threads), shared_(shared), key_(key) {}

  [[nodiscard]] WIRELOOM_HOST_DEVICE std::size_t index() const { return index_; }
  [[nodiscard]] WIRELOOM_HOST_DEVICE int threads() const { return threads_; }

  /// The next `count` values of the block's shared memory, which starts as rubbish. Each call uses
  /// shared_bytes<Value>(count).
  template <typename Value>
  WIRELOOM_HOST_DEVICE Span<Value> shared(std::size_t count) {
    std::byte* memory = shared_.at(used_, count * sizeof(Value));
    used_ += shared_bytes<Value>(count);
    return {reinterpret_cast<Value*>(memory), count};
  }

  template <typename Value>
  WIRELOOM_HOST_DEVICE static constexpr std::size_t shared_bytes(std::size_t count) {
    return (count * sizeof(Value) + 15) / 16 * 16;
  }

  /// One phase: `phase(thread)` for each thread, between two barriers.
  template <typename Phase>
  WIRELOOM_HOST_DEVICE void each_thread(const Phase& phase) {
#ifdef __CUDA_ARCH__
    __syncthreads();
    phase(static_cast<int>(threadIdx.x));
    __syncthreads();
#else
    ShuffledOrder order(threads_, ++key_);
    for (int turn = 0; turn < threads_; ++turn) phase(static_cast<int>(order.next()));
#endif
  }

  /// One phase: `phase(item)` for each item below `count`, shared out between the threads.
  template <typename Phase>
  WIRELOOM_HOST_DEVICE void each(int count, const Phase& phase) {
    const int stride = threads_;
    each_thread([&](int thread) {
      for (int item = thread; item < count; item += stride) phase(item);
    });
  }

  /// Combines `term(item)` for each item below `count`, in an order that depends only on `count`
  /// and threads(). `scratch` has a value for each thread, and `zero` changes no result.
  template <typename Value, typename Term, typename Combine>
  WIRELOOM_HOST_DEVICE Value reduce(int count, Span<Value> scratch, Value zero, const Term& term,
                                    const Combine& combine) {
    const int stride = threads_;
    each_thread([&](int thread) {
      Value own = zero;
      for (int item = thread; item < count; item += stride) own = combine(own, term(item));
      scratch[thread] = own;
    });
    for (int left = stride; left > 1;) {
      const int next = (left + 7) / 8;
      each(next, [&](int thread) {
        Value own = scratch[thread];
        for (int at = thread + next; at < left; at += next) own = combine(own, scratch[at]);
        scratch[thread] = own;
      });
      left = next;
    }
    return scratch[0];
  }

  template <typename Value, typename Term>
  WIRELOOM_HOST_DEVICE Value sum(int count, Span<Value> scratch, const Term& term) {
    return reduce(count, scratch, Value{}, term, [](Value a, Value b) { return a + b; });
  }

 private:
  std::size_t index_;
  int threads_;
  Span<std::byte> shared_;
  std::size_t used_ = 0;
  std::uint64_t key_;
};

/// A thread's own variable that lasts from one phase to the next: a register on a GPU.
template <typename Value>
class PerThread {
 public:
#ifdef __CUDA_ARCH__
  WIRELOOM_HOST_DEVICE explicit PerThread(const Block& /*block*/) {}
  WIRELOOM_HOST_DEVICE Value& operator[](int /*thread*/) { return value_; }

 private:
  Value value_{};
#else
  WIRELOOM_HOST_DEVICE explicit PerThread(const Block& block) : values_(block.threads()) {}
  WIRELOOM_HOST_DEVICE Value& operator[](int thread) { return values_[thread]; }

 private:
  std::vector<Value> values_;
#endif
};

}  // namespace wireloom::device
