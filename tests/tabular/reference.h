#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "wireloom/tabular/options.h"
#include "wireloom/tabular/pairs.h"

// The learners as wireloom-pim(7) defines them, written out with a dense table and real divisions,
// and sharing no code with the library's.
namespace wireloom::testing {

template <typename Value>
class ReferenceLearner {
 public:
  ReferenceLearner(const tabular::Log& log, const tabular::Options& options, tabular::Unseen unseen)
      : log_(log), options_(options), actions_(log.actions.size()), open_(log.states()) {
    for (const tabular::Transition& row : log.rows) open_[row.state].push_back(row.action);
    for (std::vector<tabular::Id>& open : open_) {
      for (tabular::Id a = 0; a < actions_ && unseen == tabular::Unseen::kZero; ++a)
        open.push_back(a);
      std::sort(open.begin(), open.end());
      open.erase(std::unique(open.begin(), open.end()), open.end());
    }
  }

  /// The bits of the entries that exist, by state and action.
  std::vector<std::int32_t> learn() {
    const std::size_t cores = log_.multi_agent() ? log_.tables() : options_.cores;
    const std::uint32_t tau = log_.multi_agent() ? options_.episodes : options_.tau;
    std::vector<std::uint32_t> randoms(cores);
    for (std::uint32_t core = 0; core < cores; ++core)
      randoms[core] = mix(options_.seed + 0x9E3779B9 * (core + 1));
    std::vector<Value> shared(log_.states() * actions_);
    for (std::uint32_t done = 0; done < options_.episodes; done += tau) {
      run_round(shared, randoms, std::min(tau, options_.episodes - done));
    }
    std::vector<std::int32_t> bits;
    for (std::size_t state = 0; state < open_.size(); ++state) {
      for (const tabular::Id action : open_[state])
        bits.push_back(std::bit_cast<std::int32_t>(shared[state * actions_ + action]));
    }
    return bits;
  }

 private:
  using Sum = std::conditional_t<std::is_integral_v<Value>, std::int64_t, double>;

  static std::uint32_t mix(std::uint32_t h) {
    h ^= h >> 16;
    h *= 0x85EBCA6B;
    h ^= h >> 13;
    h *= 0xC2B2AE35;
    return h ^ h >> 16;
  }
  static std::uint64_t draw(std::uint32_t& x) { return x = 1664525 * x + 1013904223; }

  void run_round(std::vector<Value>& shared, std::vector<std::uint32_t>& randoms,
                 std::uint32_t episodes) {
    std::vector<Sum> sums(shared.size());
    std::vector<Sum> weights(shared.size());
    const auto first_row = [&](std::size_t core) {
      return log_.multi_agent() ? log_.agent_first_row[core]
                                : core * log_.rows.size() / randoms.size();
    };
    for (std::size_t core = 0; core < randoms.size(); ++core) {
      const std::vector<tabular::Transition> rows(log_.rows.begin() + first_row(core),
                                                  log_.rows.begin() + first_row(core + 1));
      std::vector<Value> table = shared;
      for (std::uint32_t episode = 0; episode < episodes; ++episode)
        run_episode(rows, table, randoms[core]);
      const bool by_visits = options_.merge == tabular::Merge::kVisits || log_.multi_agent();
      std::vector<Sum> own(shared.size(), by_visits ? 0 : 1);
      for (const tabular::Transition& row : rows)
        own[row.state * actions_ + row.action] += by_visits ? 1 : 0;
      for (std::size_t i = 0; i < shared.size(); ++i) {
        sums[i] += own[i] * table[i];
        weights[i] += own[i];
      }
    }
    for (std::size_t i = 0; i < shared.size(); ++i) {
      if (weights[i] > 0) shared[i] = static_cast<Value>(sums[i] / weights[i]);
    }
  }

  void run_episode(const std::vector<tabular::Transition>& rows, std::vector<Value>& table,
                   std::uint32_t& x) const {
    const std::size_t stride =
        options_.sampling == tabular::Sampling::kStrided ? options_.stride : 1;
    for (std::size_t offset = 0; offset < stride; ++offset) {
      for (std::size_t i = offset; i < rows.size(); i += stride) {
        update(
            rows[options_.sampling == tabular::Sampling::kRandom ? draw(x) * rows.size() >> 32 : i],
            table, x);
      }
    }
  }

  void update(const tabular::Transition& row, std::vector<Value>& table, std::uint32_t& x) const {
    std::vector<Value> next;
    for (const tabular::Id action : open_[row.next_state])
      next.push_back(table[row.next_state * actions_ + action]);
    if (row.terminated || next.empty()) next = {0};
    Value m = *std::max_element(next.begin(), next.end());
    if (options_.algorithm == tabular::Algorithm::kSarsa) {
      const std::uint64_t u = draw(x);
      const Value chosen = next[draw(x) * next.size() >> 32];
      if (u < static_cast<std::uint64_t>(options_.epsilon * 0x1p32)) m = chosen;
    }
    Value& q = table[row.state * actions_ + row.action];
    if constexpr (std::is_integral_v<Value>) {
      const std::int64_t f = options_.scale;
      const std::int64_t t =
          std::llround(row.reward * f) + std::llround(options_.gamma * f) * m / f;
      q += std::llround(options_.alpha * f) * (t - q) / f;
    } else {
      const float t = static_cast<float>(row.reward) + static_cast<float>(options_.gamma) * m;
      q = q + static_cast<float>(options_.alpha) * (t - q);
    }
  }

  const tabular::Log& log_;
  tabular::Options options_;
  std::size_t actions_;
  std::vector<std::vector<tabular::Id>> open_;
};

inline std::vector<std::int32_t> reference_table(const tabular::Log& log,
                                                 const tabular::Options& options,
                                                 tabular::Unseen unseen) {
  return options.number == tabular::Number::kInt32
             ? ReferenceLearner<std::int32_t>(log, options, unseen).learn()
             : ReferenceLearner<float>(log, options, unseen).learn();
}

}  // namespace wireloom::testing
