#pragma once

#include <type_traits>

#include "wireloom/device/block.h"
#include "wireloom/tabular/update.h"

// A thread for each core. Steps lie as [block][position][thread] and tables as [entry][core], so
// that the threads of a warp read neighbouring words of global memory, and separate banks of
// shared.
namespace wireloom::tabular::gpu {

/// A Step of a table that fits in shared memory, in half the bytes.
struct alignas(8) ShortStep {
  static constexpr std::uint32_t kMostChoices = 15;

  std::uint32_t offsets;  // 14 bits of pair, 14 of next and 4 of choices.
  Word reward;

  ShortStep() = default;
  explicit ShortStep(Step step)
      : offsets(step.pair << 18U | step.next << 4U | step.choices), reward(step.reward) {}
  WIRELOOM_HOST_DEVICE explicit operator Step() const {
    return {offsets >> 18U, offsets >> 4U & 0x3FFFU, offsets & kMostChoices, reward};
  }
};
static_assert(device::kMaxSharedBytes / sizeof(Word) <= 1U << 14U);

struct Core {
  std::uint64_t first_step;
  std::uint32_t steps;
  std::uint32_t random;
};

/// One core's table among several.
template <typename Index>
struct Column {
  device::Span<Word> words;
  Index first;
  Index stride;

  WIRELOOM_HOST_DEVICE Word& operator[](std::uint32_t entry) const {
    return words[first + entry * stride];
  }
};

/// Every core runs `episodes` from the shared table, and leaves its own in `results`. With
/// ShortStep it works in shared memory, and else in `results` itself.
template <typename Arithmetic, typename StoredStep>
struct RunCores {
  static constexpr int kMaxThreads = 32;
  static constexpr int kAhead = 4;

  device::Span<const StoredStep> steps;
  device::Span<Core> cores;
  device::Span<const Word> table;
  device::Span<Word> results;
  Rule rule;
  std::uint32_t episodes;
  std::uint32_t most_choices;

  WIRELOOM_HOST_DEVICE void operator()(device::Block& block) const {
    constexpr bool kInShared = std::is_same_v<StoredStep, ShortStep>;
    const auto threads = static_cast<std::uint32_t>(block.threads());
    const auto entries = static_cast<std::uint32_t>(table.size());
    const device::Span<Word> shared = block.shared<Word>(kInShared ? entries * threads : 0);
    block.each_thread([&](int thread) {
      const std::size_t core = block.index() * threads + thread;
      if (core >= cores.size()) return;
      const Column<std::size_t> result{results, core, cores.size()};
      if constexpr (kInShared) {
        const Column<std::uint32_t> own{shared, static_cast<std::uint32_t>(thread), threads};
        run_core(cores[core], own, threads);
        for (std::uint32_t entry = 0; entry < entries; ++entry) result[entry] = own[entry];
      } else {
        run_core(cores[core], result, threads);
      }
    });
  }

  template <typename Table>
  WIRELOOM_HOST_DEVICE void run_core(Core& core, Table own, std::uint32_t threads) const {
    for (std::uint32_t entry = 0; entry < table.size(); ++entry) own[entry] = table[entry];
    if (most_choices <= 4) {
      core.random = run_steps<4>(core, own, threads);
    } else if (most_choices <= 8) {
      core.random = run_steps<8>(core, own, threads);
    } else {
      core.random = run_steps<0>(core, own, threads);
    }
  }

  // Updates form a chain, but the rows to come are known: every step makes the same number of
  // draws. So a second generator runs ahead, and a row is in a register before its turn.
  template <std::uint32_t kMostChoices, typename Table>
  WIRELOOM_HOST_DEVICE std::uint32_t run_steps(Core core, Table own, std::uint32_t threads) const {
    std::uint32_t position = 0;
    std::uint32_t scout = core.random;
    const auto fetch = [&] {
      std::uint32_t row = position;
      position = position + 1 == core.steps ? 0 : position + 1;
      if (rule.random_rows) row = high_product(draw(scout), core.steps);
      if (rule.random_rows && rule.sarsa) {
        draw(scout);
        draw(scout);
      }
      return steps[core.first_step + std::uint64_t{row} * threads];
    };
    StoredStep waiting[kAhead];
    for (StoredStep& step : waiting) step = fetch();
    for (auto left = std::int64_t{core.steps} * episodes; left > 0; left -= kAhead) {
      for (int turn = 0; turn < kAhead; ++turn) {
        const auto step = static_cast<Step>(waiting[turn]);
        waiting[turn] = fetch();
        if (turn >= left) continue;
        if (rule.random_rows) draw(core.random);
        run_step<Arithmetic, kMostChoices>(rule, step, own, core.random);
      }
    }
    return core.random;
  }
};

/// A block for each entry. Without `weights`, every core weighs 1.
template <typename Arithmetic>
struct MergeTables {
  using Sum = typename Arithmetic::Sum;
  static constexpr int kMaxThreads = 128;
  static constexpr int kTile = 1024;

  device::Span<const Word> results;
  device::Span<const std::uint32_t> weights;
  device::Span<const std::uint32_t> total_weights;
  device::Span<Word> table;
  int cores;

  WIRELOOM_HOST_DEVICE void operator()(device::Block& block) const {
    const std::size_t entry = block.index();
    const device::Span<Sum> terms = block.shared<Sum>(kTile);
    const auto term = [&](int core) {
      const std::size_t at = entry * cores + core;
      return static_cast<Sum>(Arithmetic::value(results[at])) * (weights.empty() ? 1 : weights[at]);
    };
    device::PerThread<Sum> sum(block);
    if constexpr (std::is_integral_v<Sum>) {
      const Sum total = block.sum(cores, terms, term);
      block.each(1, [&](int thread) { sum[thread] = total; });
    } else {
      // All threads fetch, but one adds, in the order that gives the CPU's rounding.
      for (int first = 0; first < cores; first += kTile) {
        const int count = cores - first < kTile ? cores - first : kTile;
        block.each(count, [&](int i) { terms[i] = term(first + i); });
        block.each(1, [&](int thread) {
          for (int i = 0; i < count; ++i) sum[thread] += terms[i];
        });
      }
    }
    block.each(1, [&](int thread) {
      const std::uint32_t weight = weights.empty() ? cores : total_weights[entry];
      if (weight > 0) table[entry] = Arithmetic::mean(sum[thread], weight);
    });
  }
};

}  // namespace wireloom::tabular::gpu
