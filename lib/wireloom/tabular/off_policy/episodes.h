#pragma once

#include <span>
#include <vector>

#include "wireloom/tabular/files/q_table.h"
#include "wireloom/tabular/logged_rows.h"

namespace wireloom::tabular {

/// A held-out log by episodes, with what a policy would do in it.
struct Episodes {
  static constexpr Id kEnd = kNoId - 1;  ///< In place of a next state; kNoId is one not logged.

  struct Row {
    double reward;
    Id pair;
    Id next_state;
  };

  struct Episode {
    std::size_t first;  ///< Into `rows`.
    std::size_t end;

    /// Its rows up to the first that is missing. Later ones show the world's rules, but no longer
    /// belong to a known history.
    std::uint32_t steps;
    bool terminates;  ///< With the last of those.
  };

  Pairs pairs;
  std::vector<Row> rows;
  std::vector<Episode> episodes;
  std::vector<double> policy;              ///< The probability of each pair.
  std::vector<double> action_probability;  ///< Of each row, if the log has them.
  std::vector<std::uint32_t> state_rows;
  bool is_training_log = false;  ///< It holds the rows that the table counts.

  /// Episodes that were marked as terminating, but which the clock ended.
  std::size_t timed_out = 0;
  bool pays_at_timeout = false;  ///< They end with a reward of their own, so they stay terminated.

  [[nodiscard]] Id states() const { return state_rows.size(); }
  [[nodiscard]] Id state_of(const Row& row) const { return pairs.state[row.pair]; }

  /// The policy's probability of a row's action, over the logging policy's.
  [[nodiscard]] double ratio(std::size_t row) const {
    const Id pair = rows[row].pair;
    return policy[pair] / (action_probability.empty()
                               ? 1.0 * pairs.count[pair] / state_rows[pairs.state[pair]]
                               : action_probability[row]);
  }
};

/// `log` must have been read with its episodes. The policy is that of one agent of the table.
Episodes gather_episodes(LoggedRows log, const QTable& table, Id agent);

}  // namespace wireloom::tabular
