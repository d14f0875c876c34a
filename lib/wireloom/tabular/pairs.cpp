#include "wireloom/tabular/pairs.h"

#include <fmt/format.h>

#include <numeric>

#include "wireloom/base/error.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"

namespace wireloom::tabular {
namespace {

constexpr double kMaxPairs = 2e9;

void add_pair(Pairs& pairs, Id state, Id action, std::uint32_t count) {
  ++pairs.first[state + 1];
  pairs.state.push_back(state);
  pairs.action.push_back(action);
  pairs.count.push_back(count);
}

void count_in_grid(const std::deque<Transition>& rows, Id states, std::size_t actions,
                   Unseen unseen, Pairs& pairs) {
  std::vector<std::uint32_t> counts(states * actions);
  for (const Transition& row : rows) ++counts[row.state * actions + row.action];
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (counts[cell] == 0 && unseen == Unseen::kMask) continue;
    add_pair(pairs, cell / actions, cell % actions, counts[cell]);
  }
}

void count_by_sorting(const std::deque<Transition>& rows, Pairs& pairs) {
  std::vector<std::uint64_t> keys;
  keys.reserve(rows.size());
  for (const Transition& row : rows) keys.push_back(std::uint64_t{row.state} << 32U | row.action);
  std::ranges::sort(keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || keys[i] != keys[i - 1]) add_pair(pairs, keys[i] >> 32U, keys[i] & kNoId, 0);
    ++pairs.count.back();
  }
}

}  // namespace

Pairs find_pairs(const std::deque<Transition>& rows, Id states, Id actions, Unseen unseen) {
  const double grid = static_cast<double>(states) * actions;
  if (unseen == Unseen::kZero) {
    const std::string table =
        fmt::format("a full table of {} states by {} actions", states, actions);
    if (grid > kMaxPairs) {
      throw UsageError(table + " is too large; --unseen mask keeps only the pairs in the log");
    }
    require_memory(48 * grid, table + " (--unseen zero)");
  }
  Pairs pairs;
  pairs.first.assign(states + 1, 0);
  if (unseen == Unseen::kZero || grid <= 2.0 * rows.size()) {
    count_in_grid(rows, states, actions, unseen, pairs);
  } else {
    count_by_sorting(rows, pairs);
  }
  std::partial_sum(pairs.first.begin(), pairs.first.end(), pairs.first.begin());
  return pairs;
}

Coverage measure_coverage(const Log& log, const Pairs& pairs) {
  Coverage coverage{.rows = log.rows.size(), .actions = log.actions.size()};
  std::vector<std::uint8_t> left(log.states());
  std::vector<std::uint8_t> reached(log.states());
  for (Id pair = 0; pair < pairs.size(); ++pair) {
    if (pairs.count[pair] == 0) continue;
    left[pairs.state[pair]] = 1;
    ++coverage.pairs_seen;
    if (pairs.count[pair] < Coverage::kRare) ++coverage.rare_pairs;
  }
  for (const Transition& row : log.rows) {
    if (row.terminated) {
      coverage.has_terminations = true;
    } else {
      reached[row.next_state] = 1;
    }
  }
  for (Id state = 0; state < log.states(); ++state) {
    coverage.states += left[state];
    if (reached[state] > left[state]) ++coverage.dead_ends;
  }
  return coverage;
}

void Coverage::report(Monitor& monitor) const {
  const std::size_t possible = states * actions;
  monitor.note(
      fmt::format("{}, {}, {}; coverage: {} of {} pairs ({:.1f}%), {} with fewer than {} rows",
                  counted(rows, "row"), counted(states, "state"), counted(actions, "action"),
                  pairs_seen, possible, 100.0 * pairs_seen / possible, rare_pairs, kRare));
  if (dead_ends > 0) {
    const std::string ends = counted(dead_ends, "state") + " reached but never left";
    if (has_terminations) {
      monitor.warn(ends + ", though not terminal: the value there is a guess");
    } else {
      monitor.note(ends + ": taken for terminal, since no row is marked terminated");
    }
  }
  if (4 * rare_pairs > pairs_seen) {
    monitor.warn(
        fmt::format("the log is thin: {:.0f}% of its pairs have fewer than {} rows, so "
                    "the policy may be poor",
                    100.0 * rare_pairs / pairs_seen, kRare));
  }
}

Json Coverage::json() const {
  return Json::object({{"rows", rows},
                       {"states", states},
                       {"actions", actions},
                       {"pairs", states * actions},
                       {"pairs_seen", pairs_seen},
                       {"rare_pairs", rare_pairs},
                       {"dead_ends", dead_ends}});
}

}  // namespace wireloom::tabular
