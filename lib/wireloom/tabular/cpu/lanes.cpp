#include "wireloom/tabular/cpu/lanes.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wireloom/tabular/cpu/lanes.cpp"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wireloom::tabular::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE

bool HaveLanes() { return false; }
bool RunLaneEpisode(const Rule& /*rule*/, const LaneBlock& /*block*/) { return false; }

#else

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<Word, kGroupLanes>;
using Unsigned = hn::RebindToUnsigned<Words>;
using Floats = hn::Rebind<float, Words>;
using Wide = hn::Repartition<std::uint64_t, Words>;
using WordVector = hn::Vec<Words>;
using UnsignedVector = hn::Vec<Unsigned>;
constexpr std::uint32_t kLanes = hn::MaxLanes(Words());

// Addresses are worked out a batch ahead, with vectors. The updates then read them back one by one,
// since separate loads and stores beat the hardware's gathers and scatters.
constexpr std::uint32_t kBatch = 384;
struct Batch {
  alignas(64) std::array<std::uint32_t, kBatch> pair;
  std::array<std::uint32_t, kBatch> next;
  std::array<std::uint32_t, kBatch> explored;  // The entry that SARSA takes, or 0 for the best.
  std::array<Word, kBatch> reward;
  std::array<LaneStep, kBatch> picked;
};

HWY_INLINE UnsignedVector high_products(UnsignedVector a, UnsignedVector b) {
  const auto odd = [](UnsignedVector v) HWY_ATTR {
    return BitCast(Unsigned(), hn::ShiftRight<32>(BitCast(Wide(), v)));
  };
  return OddEven(BitCast(Unsigned(), MulEven(odd(a), odd(b))),
                 odd(BitCast(Unsigned(), MulEven(a, b))));
}

HWY_INLINE UnsignedVector next_draw(UnsignedVector state) {
  return Add(Mul(state, Set(Unsigned(), kLcgMultiplier)), Set(Unsigned(), kLcgIncrement));
}

// Makes the draws of `count` positions: random rows go to `picked`, and SARSA's choice, as a draw
// with its low bit set or else 0, to `explored`. The true choice draw is kept in `next`.
template <bool kRandomRows, bool kSarsa>
void make_draws(const Rule& rule, const LaneBlock& block, std::uint32_t first, std::uint32_t count,
                Batch& batch) {
  const Unsigned u;
  const std::uint32_t lanes = block.lanes;
  const auto limit = Set(u, rule.explore_up_to);
  const auto always = Set(u, rule.always_explores ? UINT32_MAX : 0);
  // One multiplication then moves the generator past all the draws of a position.
  std::uint32_t multiplier = 1;
  std::uint32_t increment = 0;
  for (int i = 0; i < (kRandomRows ? 1 : 0) + (kSarsa ? 2 : 0); ++i) {
    multiplier *= kLcgMultiplier;
    draw(increment);
  }
  for (std::uint32_t lane = 0; lane < lanes; lane += kLanes) {
    const auto rows = LoadU(u, block.rows + lane);
    auto state = LoadU(u, block.random + lane);
    for (std::uint32_t position = 0; position < count; ++position) {
      const std::uint32_t at = position * lanes + lane;
      const auto here = Set(u, first + position);
      const auto active = Lt(here, rows);
      auto drawn = next_draw(state);
      state = IfThenElse(active, Add(Mul(state, Set(u, multiplier)), Set(u, increment)), state);
      if constexpr (kRandomRows) {
        const auto row = IfThenElse(active, high_products(drawn, rows), here);
        Store(Add(Mul(row, Set(u, lanes)), Iota(u, lane)), u, &batch.pair[at]);
        drawn = next_draw(drawn);
      }
      if constexpr (kSarsa) {
        Store(Or(VecFromMask(u, Lt(drawn, limit)), always), u, &batch.explored[at]);
        Store(state, u, &batch.next[at]);
      }
    }
    StoreU(state, u, block.random + lane);
  }
  if constexpr (kRandomRows) {
    const LaneStep* const steps = block.steps;
    for (std::size_t at = 0; at < count * lanes; at += 8) {
#pragma GCC unroll 8
      for (std::size_t i = at; i < at + 8; ++i) {
        std::uint32_t index = batch.pair[i];
        asm("" : "+r"(index));
        batch.picked[i] = steps[index];
      }
    }
  }
}

template <bool kSarsa>
void find_addresses(const LaneBlock& block, const LaneStep* steps, std::uint32_t count,
                    Batch& batch) {
  const Unsigned u;
  const std::uint32_t lanes = block.lanes;
  const std::uint32_t* const starts = block.start;
  const auto in_row = Set(u, block.width - 1);
  for (std::uint32_t at = 0, lane = 0; at < count * lanes; at += kLanes) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(steps + at);
    const auto low = LoadU(u, words);
    const auto high = LoadU(u, words + kLanes);
    const auto offsets = ConcatEven(u, high, low);
    const auto start = LoadU(u, starts + lane);
    auto next = Add(start, hn::ShiftRight<16>(offsets));
    if constexpr (kSarsa) {
      const auto choices = Add(And(next, in_row), Set(u, 1));
      next = AndNot(in_row, next);
      const auto chosen = Add(next, high_products(Load(u, &batch.next[at]), choices));
      Store(And(chosen, Load(u, &batch.explored[at])), u, &batch.explored[at]);
    }
    Store(next, u, &batch.next[at]);
    Store(Add(start, And(offsets, Set(u, 0xFFFF))), u, &batch.pair[at]);
    Store(BitCast(Words(), ConcatOdd(u, high, low)), Words(), &batch.reward[at]);
    lane = lane + kLanes == lanes ? 0 : lane + kLanes;
  }
}

template <bool kFixed, typename Vector>
HWY_INLINE Vector larger(Vector a, Vector b) {
  if constexpr (kFixed) return Max(a, b);
  const hn::DFromV<Vector> d;
  const hn::Rebind<float, decltype(d)> f;
  return BitCast(d, Max(BitCast(f, a), BitCast(f, b)));
}

// Block j of the result holds four entries, among which is the best of the row at rows[4 * j].
template <bool kFixed, int kWidth, typename D>
HWY_INLINE hn::Vec<D> load_rows(D d, const Word* tables, const std::uint32_t* rows,
                                std::uint32_t width) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    const Word* row = tables + rows[0];
    auto best = Load(d, row);
    for (std::uint32_t i = 4; i < (kWidth > 0 ? kWidth : width); i += 4) {
      best = larger<kFixed>(best, Load(d, row + i));
    }
    return best;
  } else {
    const hn::Half<D> half;
    return Combine(d, load_rows<kFixed, kWidth>(half, tables, rows + hn::MaxLanes(half), width),
                   load_rows<kFixed, kWidth>(half, tables, rows, width));
  }
}

template <bool kFixed, int kWidth>
HWY_INLINE WordVector row_maxima(const Word* tables, const std::uint32_t* rows,
                                 std::uint32_t width) {
  const Words d;
  const auto two_rows = [&](int first) HWY_ATTR {
    const auto a = load_rows<kFixed, kWidth>(d, tables, rows + first, width);
    const auto b = load_rows<kFixed, kWidth>(d, tables, rows + first + 1, width);
    return BitCast(Wide(), larger<kFixed>(InterleaveLower(d, a, b), InterleaveUpper(d, a, b)));
  };
  const auto low = two_rows(0);
  const auto high = two_rows(2);
  return larger<kFixed>(BitCast(d, InterleaveLower(Wide(), low, high)),
                        BitCast(d, InterleaveUpper(Wide(), low, high)));
}

template <typename D>
HWY_INLINE hn::Vec<D> load_entries(D d, const Word* tables, const std::uint32_t* at) {
#if GATHER == 1
  return GatherIndex(d, tables, BitCast(d, Load(Unsigned(), at)));
#else
  if constexpr (hn::MaxLanes(D()) == 4) {
    using Four = Word __attribute__((vector_size(16)));
    const Four four = {tables[at[0]], tables[at[1]], tables[at[2]], tables[at[3]]};
    return LoadU(d, reinterpret_cast<const Word*>(&four));
  } else {
    const hn::Half<D> half;
    return Combine(d, load_entries(half, tables, at + hn::MaxLanes(half)),
                   load_entries(half, tables, at));
  }
#endif
}

// Int32::times in every lane.
HWY_INLINE WordVector times(Rate rate, std::uint32_t scale, WordVector x) {
  const Words d;
  const auto size = Abs(x);
  const auto estimate =
      BitCast(d, high_products(BitCast(Unsigned(), size), Set(Unsigned(), rate.fraction)));
  const auto unit = Set(d, static_cast<Word>(scale));
  const auto rest = Sub(Mul(size, Set(d, rate.value)), Mul(estimate, unit));
  const auto exact = IfThenElse(Lt(rest, unit), estimate, Add(estimate, Set(d, 1)));
  return IfThenElse(Lt(x, Zero(d)), Neg(exact), exact);
}

template <bool kFixed>
HWY_INLINE WordVector update(const Rule& rule, WordVector q, WordVector reward, WordVector next) {
  if constexpr (kFixed) {
    const auto target = Add(reward, times(rule.gamma, rule.scale, next));
    return Add(q, times(rule.alpha, rule.scale, Sub(target, q)));
  }
  const Floats f;
  const auto target =
      Add(BitCast(f, reward), Mul(Set(f, Fp32::value(rule.gamma.value)), BitCast(f, next)));
  const auto step = Mul(Set(f, Fp32::value(rule.alpha.value)), Sub(target, BitCast(f, q)));
  return BitCast(Words(), Add(BitCast(f, q), step));
}

template <bool kFixed, int kWidth>
bool run_batch(const Rule rule, Word* tables, std::uint32_t width, const Batch& batch,
               std::uint32_t count) {
  const Words d;
  auto changes = Zero(d);
  for (std::size_t at = 0; at < count; at += kLanes) {
    const std::uint32_t* pair = &batch.pair[at];
    auto next = row_maxima<kFixed, kWidth>(tables, &batch.next[at], width);
    if (rule.sarsa) {
      const auto greedy = Eq(BitCast(d, Load(Unsigned(), &batch.explored[at])), Zero(d));
      next = IfThenElse(greedy, next, load_entries(d, tables, &batch.explored[at]));
    }
    const auto before = load_entries(d, tables, pair);
    const auto after = update<kFixed>(rule, before, Load(d, &batch.reward[at]), next);
    changes = Or(changes, Xor(before, after));
    alignas(64) std::array<Word, kLanes> results;
    Store(after, d, results.data());
    // Without this the compiler extracts each lane with shuffles, which is slower than a load.
    asm volatile("" : : "r"(results.data()) : "memory");
#pragma GCC unroll 16
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) tables[pair[lane]] = results[lane];
  }
  return !AllTrue(d, Eq(changes, Zero(d)));
}

template <bool kFixed>
auto batch_runner(std::uint32_t width) {
  if (width == 4) return run_batch<kFixed, 4>;
  return width == 8 ? run_batch<kFixed, 8> : run_batch<kFixed, 0>;
}

bool HaveLanes() { return true; }

bool RunLaneEpisode(const Rule& rule, const LaneBlock& block) {
  const auto run = rule.fixed_point ? batch_runner<true>(block.width) : batch_runner<false>(block.width);
  const std::uint32_t batch_positions = kBatch / block.lanes;
  Batch batch;
  bool changed = false;
  for (std::uint32_t first = 0; first < block.positions; first += batch_positions) {
    const std::uint32_t count = std::min(batch_positions, block.positions - first);
    const LaneStep* steps = block.steps + std::size_t{first} * block.lanes;
    if (rule.random_rows) {
      (rule.sarsa ? make_draws<true, true> : make_draws<true, false>)(rule, block, first, count, batch);
      steps = batch.picked.data();
    } else if (rule.sarsa) {
      make_draws<false, true>(rule, block, first, count, batch);
    }
    (rule.sarsa ? find_addresses<true> : find_addresses<false>)(block, steps, count, batch);
    changed |= run(rule, block.tables, block.width, batch, count * block.lanes);
  }
  return changed;
}

#endif

}  // namespace wireloom::tabular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wireloom::tabular {

HWY_EXPORT(HaveLanes);
HWY_EXPORT(RunLaneEpisode);

bool have_lanes() { return HWY_DYNAMIC_DISPATCH(HaveLanes)(); }

bool run_lane_episode(const Rule& rule, const LaneBlock& block) {
  return HWY_DYNAMIC_DISPATCH(RunLaneEpisode)(rule, block);
}

}  // namespace wireloom::tabular
#endif
