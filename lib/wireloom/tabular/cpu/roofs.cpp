#include "wireloom/tabular/cpu/roofs.h"

#include <algorithm>
#include <span>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/threads.h"
#include "wireloom/simd/aligned_vector.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wireloom/tabular/cpu/roofs.cpp"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wireloom::tabular::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());
constexpr std::size_t kChains = 12;  // Enough to hide the latency, and few enough for registers.

// Both loops store their sums in `values`, so that the compiler must run them.

// Returns the operations done.
double Compute(std::span<float> values, std::size_t turns) {
  const Floats f;
  hn::Vec<Floats> sums[kChains];
  for (std::size_t i = 0; i < kChains; ++i) sums[i] = Load(f, &values[i * kLanes]);
  const auto factor = Set(f, 0.75F);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (auto& sum : sums) sum = Add(Mul(sum, factor), factor);
  }
  for (std::size_t i = 0; i < kChains; ++i) Store(sums[i], f, &values[i * kLanes]);
  return 2.0 * kLanes * kChains * turns;
}

// Returns the bytes read.
double Read(std::span<float> values, std::size_t turns) {
  const Floats f;
  hn::Vec<Floats> sums[8];
  for (auto& sum : sums) sum = Zero(f);
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (std::size_t at = 0; at + 8 * kLanes <= values.size(); at += 8 * kLanes) {
      for (std::size_t i = 0; i < 8; ++i) sums[i] = Add(sums[i], Load(f, &values[at + i * kLanes]));
    }
  }
  for (std::size_t i = 0; i < 8; ++i) Store(sums[i], f, &values[i * kLanes]);
  return 1.0 * values.size_bytes() * turns;
}

}  // namespace wireloom::tabular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wireloom::tabular {
namespace {

HWY_EXPORT(Compute);
HWY_EXPORT(Read);

template <typename Loop>
double best_rate(int threads, std::size_t bytes, std::size_t turns, const Loop& loop) {
  std::vector<simd::AlignedVector<float>> values(threads);
  parallel_for(threads, threads,
               [&](std::size_t i, int) { values[i].resize(bytes / sizeof(float)); });
  double best = 0;
  for (int trial = 0; trial < 5; ++trial) {
    std::vector<double> work(threads);
    const Stopwatch clock;
    parallel_for(threads, threads, [&](std::size_t i, int) { work[i] = loop(values[i], turns); });
    best = std::max(best, work[0] * threads / clock.seconds());
  }
  return best;
}

}  // namespace

Roofs measure_roofs(int threads) {
  const auto compute = [](std::span<float> values, std::size_t turns) {
    return HWY_DYNAMIC_DISPATCH(Compute)(values, turns);
  };
  const auto read = [](std::span<float> values, std::size_t turns) {
    return HWY_DYNAMIC_DISPATCH(Read)(values, turns);
  };
  const double beyond_caches =
      std::min(std::max(256e6, 32e6 * threads), available_memory_bytes() / 8);
  return {best_rate(threads, 4096, 3'000'000, compute), best_rate(threads, 16384, 100'000, read),
          best_rate(threads, static_cast<std::size_t>(beyond_caches / threads), 1, read)};
}

}  // namespace wireloom::tabular
#endif
