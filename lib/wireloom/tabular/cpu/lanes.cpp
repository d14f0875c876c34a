#include "wireloom/tabular/cpu/lanes.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wireloom/tabular/cpu/lanes.cpp"
#include <hwy/foreach_target.h>  // Must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wireloom::tabular::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__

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

template <typename D>
HWY_INLINE hn::Vec<D> high_products(D d, hn::Vec<D> a, hn::Vec<D> b) {
  const auto odd = [&](auto v)
                       HWY_ATTR { return BitCast(d, hn::ShiftRight<32>(BitCast(Wide(), v))); };
  return OddEven(BitCast(d, MulEven(odd(a), odd(b))), odd(MulEven(a, b)));
}

HWY_INLINE UnsignedVector next_draw(UnsignedVector state) {
  return Add(Mul(state, Set(Unsigned(), kLcgMultiplier)), Set(Unsigned(), kLcgIncrement));
}

// The kernel is bound by its loads, so addresses are fetched two at a time.
struct TwoOffsets {
  explicit TwoOffsets(const std::uint32_t* at) {
    std::uint64_t both = 0;
    std::memcpy(&both, at, sizeof both);
    asm("" : "+r"(both));  // Or the compiler makes two loads of it again.
    first = both & UINT32_MAX;
    second = both >> 32U;
  }
  std::size_t first;
  std::size_t second;
};

// Makes the draws of `count` positions. Random rows go to `picked`. For SARSA, `explored` is all
// ones where it explores, and `next` has the draw for its choice.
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
    const auto lane_numbers = Iota(u, lane);
    auto state = LoadU(u, block.random + lane);
    for (std::uint32_t position = 0; position < count; ++position) {
      const std::uint32_t at = position * lanes + lane;
      const auto here = Set(u, first + position);
      const auto active = Lt(here, rows);
      auto drawn = next_draw(state);
      state = IfThenElse(active, Add(Mul(state, Set(u, multiplier)), Set(u, increment)), state);
      if constexpr (kRandomRows) {
        const auto row = IfThenElse(active, high_products(u, drawn, rows), here);
        Store(Add(Mul(row, Set(u, lanes)), lane_numbers), u, &batch.pair[at]);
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
    const hn::Full128<std::uint64_t> both;
    const hn::Half<decltype(both)> one;
    const auto step = [&](std::size_t index) HWY_ATTR {
      return LoadU(one, reinterpret_cast<const std::uint64_t*>(steps + index));
    };
#pragma GCC unroll 4
    for (std::size_t at = 0; at < std::size_t{count} * lanes; at += 2) {
      const TwoOffsets rows(&batch.pair[at]);
      StoreU(Combine(both, step(rows.second), step(rows.first)), both,
             reinterpret_cast<std::uint64_t*>(&batch.picked[at]));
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
      const auto chosen = Add(next, high_products(u, Load(u, &batch.next[at]), choices));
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

template <typename D>
struct TwoVectors {
  hn::Vec<D> first;
  hn::Vec<D> second;
};

// Rows are read in pieces of kPiece entries, and a wider row is folded into one piece. The first
// vector gets those at rows[0], rows[kPiece] and so on, and the second their neighbours.
template <bool kFixed, std::size_t kPiece, int kWidth, typename D>
HWY_INLINE TwoVectors<D> load_rows(D d, const Word* tables, const std::uint32_t* rows,
                                   std::uint32_t width) {
  if constexpr (hn::MaxLanes(D()) == kPiece) {
    const TwoOffsets at(rows);
    TwoVectors<D> best = {Load(d, tables + at.first), Load(d, tables + at.second)};
    for (std::uint32_t i = kPiece; i < (kWidth > 0 ? kWidth : width); i += kPiece) {
      best = {larger<kFixed>(best.first, Load(d, tables + at.first + i)),
              larger<kFixed>(best.second, Load(d, tables + at.second + i))};
    }
    return best;
  } else {
    const hn::Half<D> half;
    const auto low = load_rows<kFixed, kPiece, kWidth>(half, tables, rows, width);
    const auto high =
        load_rows<kFixed, kPiece, kWidth>(half, tables, rows + hn::MaxLanes(half), width);
    return {Combine(d, high.first, low.first), Combine(d, high.second, low.second)};
  }
}

// Each block of four lanes gets four entries, among which is the best of its row.
template <bool kFixed, int kWidth>
HWY_INLINE TwoVectors<Words> load_quads(const Word* tables, const std::uint32_t* rows,
                                        std::uint32_t width) {
  if constexpr (kWidth == 4 || kLanes == 4) {
    return load_rows<kFixed, 4, kWidth>(Words(), tables, rows, width);
  } else {
    const auto even = load_rows<kFixed, 8, kWidth>(Words(), tables, rows, width);
    const auto odd = load_rows<kFixed, 8, kWidth>(Words(), tables, rows + 4, width);
    const auto fold = [](WordVector a, WordVector b) HWY_ATTR {
      return larger<kFixed>(OddEvenBlocks(b, a), SwapAdjacentBlocks(OddEvenBlocks(a, b)));
    };
    return {fold(even.first, odd.first), fold(even.second, odd.second)};
  }
}

// A transposition that keeps the larger of two entries at each stage.
template <bool kFixed, int kWidth>
HWY_INLINE WordVector row_maxima(const Word* tables, const std::uint32_t* rows,
                                 std::uint32_t width) {
  const Words d;
  const auto halve = [&](const TwoVectors<Words>& quads) HWY_ATTR {
    return BitCast(Wide(), larger<kFixed>(InterleaveLower(d, quads.first, quads.second),
                                          InterleaveUpper(d, quads.first, quads.second)));
  };
  const auto low = halve(load_quads<kFixed, kWidth>(tables, rows, width));
  const auto high = halve(load_quads<kFixed, kWidth>(tables, rows + 2, width));
  return larger<kFixed>(BitCast(d, InterleaveLower(Wide(), low, high)),
                        BitCast(d, InterleaveUpper(Wide(), low, high)));
}

// Through this type the compiler moves single lanes straight to and from memory.
using Quad = Word __attribute__((vector_size(16)));

template <typename D>
HWY_INLINE hn::Vec<D> gather(D d, const Word* tables, const std::uint32_t* at) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    const TwoOffsets low(at);
    const TwoOffsets high(at + 2);
    const Quad quad = {tables[low.first], tables[low.second], tables[high.first],
                       tables[high.second]};
    return LoadU(d, reinterpret_cast<const Word*>(&quad));
  } else {
    const hn::Half<D> half;
    return Combine(d, gather(half, tables, at + hn::MaxLanes(half)), gather(half, tables, at));
  }
}

template <typename D>
HWY_INLINE void scatter(hn::Vec<D> values, D d, Word* tables, const std::uint32_t* at) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    const TwoOffsets low(at);
    const TwoOffsets high(at + 2);
    Quad quad;
    StoreU(values, d, reinterpret_cast<Word*>(&quad));
    tables[low.first] = quad[0];
    tables[low.second] = quad[1];
    tables[high.first] = quad[2];
    tables[high.second] = quad[3];
  } else {
    const hn::Half<D> half;
    scatter(LowerHalf(half, values), half, tables, at);
    scatter(UpperHalf(half, values), half, tables, at + hn::MaxLanes(half));
  }
}

// Int32::times in every lane.
HWY_INLINE WordVector times(Rate rate, std::uint32_t scale, WordVector x) {
  const Words d;
  if (rate.one_product) {
    // The floor of x (fraction + 1) / 2^32, which is one short for a negative x.
    const auto factor = static_cast<Word>(rate.fraction + 1);
    const auto rest = Sub(And(x, Set(d, factor <= 0 ? -1 : 0)), BroadcastSignBit(x));
    return Add(high_products(d, x, Set(d, factor)), rest);
  }
  const auto size = Abs(x);
  const Unsigned u;
  const auto estimate = BitCast(d, high_products(u, BitCast(u, size), Set(u, rate.fraction)));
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
      next = IfThenElse(greedy, next, gather(d, tables, &batch.explored[at]));
    }
    const auto before = gather(d, tables, pair);
    const auto after = update<kFixed>(rule, before, Load(d, &batch.reward[at]), next);
    changes = Or(changes, Xor(before, after));
    scatter(after, d, tables, pair);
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
  const auto run =
      rule.fixed_point ? batch_runner<true>(block.width) : batch_runner<false>(block.width);
  const std::uint32_t batch_positions = kBatch / block.lanes;
  Batch batch;
  bool changed = false;
  for (std::uint32_t first = 0; first < block.positions; first += batch_positions) {
    const std::uint32_t count = std::min(batch_positions, block.positions - first);
    const LaneStep* steps = block.steps + std::size_t{first} * block.lanes;
    if (rule.random_rows) {
      (rule.sarsa ? make_draws<true, true> : make_draws<true, false>)(rule, block, first, count,
                                                                      batch);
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
