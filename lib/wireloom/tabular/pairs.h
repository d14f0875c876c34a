#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/base/monitor.h"
#include "wireloom/tabular/log.h"

namespace wireloom::tabular {

/// What becomes of an action that the log never shows in a state.
enum class Unseen : std::uint8_t {
  kMask,  ///< It has no entry, so no maximum or policy can pick it.
  kZero,  ///< It keeps the value 0 and takes part in everything, as in SwiftRL.
};

/// The entries of a Q-table: (state, action) pairs, by state and then by action.
struct Pairs {
  std::vector<Id> first;  ///< For each state, and one more.
  std::vector<Id> state;
  std::vector<Id> action;
  std::vector<std::uint32_t> count;  ///< Rows of the log.

  [[nodiscard]] Id size() const { return first.back(); }
  [[nodiscard]] Id choices(Id of_state) const { return first[of_state + 1] - first[of_state]; }

  /// The pair of a row of the log.
  [[nodiscard]] Id of(const Transition& row) const {
    const Id guess = first[row.state] + row.action;
    if (row.action < choices(row.state) && action[guess] == row.action) return guess;
    return std::lower_bound(action.begin() + first[row.state],
                            action.begin() + first[row.state + 1], row.action) -
           action.begin();
  }

  /// kNoId if the state has no such pair.
  [[nodiscard]] Id find(Id of_state, Id of_action) const {
    const Id pair = of({0, of_state, of_action, 0, false});
    return pair < first[of_state + 1] && action[pair] == of_action ? pair : kNoId;
  }
};

Pairs find_pairs(const std::deque<Transition>& rows, Id states, Id actions, Unseen unseen);

inline Pairs find_pairs(const Log& log, Unseen unseen) {
  return find_pairs(log.rows, log.states(), log.actions.size(), unseen);
}

/// How much of its world a log shows. The figures of several agents are added up.
struct Coverage {
  static constexpr std::uint32_t kRare = 5;

  /// The usual size from which a mean is taken at its word. As many repeats without a surprise put
  /// the chance of one below a tenth, by the rule of three.
  static constexpr std::uint32_t kWellCovered = 30;

  std::size_t rows = 0;
  std::size_t states = 0;  ///< Those in which some row starts.
  std::size_t actions = 0;
  std::size_t pairs_seen = 0;
  std::size_t rare_pairs = 0;  ///< Seen, but fewer than kRare times.
  std::size_t dead_ends = 0;   ///< States reached without termination, and never left.
  bool has_terminations = false;

  void report(Monitor& monitor) const;
  [[nodiscard]] Json json() const;
};

Coverage measure_coverage(const Log& log, const Pairs& pairs);

}  // namespace wireloom::tabular
