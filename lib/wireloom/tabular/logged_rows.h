#pragma once

#include <cmath>
#include <deque>
#include <vector>

#include "wireloom/tabular/log.h"

namespace wireloom::tabular {

/// Rows as they were logged, before those that lack something are left out. A missing name is
/// kNoId, and a missing reward NaN. States and actions are numbered as they first came.
struct LoggedRows {
  std::deque<Transition> rows;
  Names states;
  Names actions;
  Names agents;
  Id episodes = 0;

  // Each of these is empty, or has an entry for each row.
  std::vector<Id> agent_of_row;
  std::vector<Id> episode_of_row;
  std::vector<double> action_probability;  ///< That the logging policy gave the row's action.

  /// Drops each row for whose index `keeps` is false. Episodes keep their numbers.
  template <typename Keeps>
  void keep_rows(const Keeps& keeps) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (!keeps(row)) continue;
      rows[kept] = rows[row];
      if (!agent_of_row.empty()) agent_of_row[kept] = agent_of_row[row];
      if (!episode_of_row.empty()) episode_of_row[kept] = episode_of_row[row];
      if (!action_probability.empty()) action_probability[kept] = action_probability[row];
      ++kept;
    }
    rows.resize(kept);
    agent_of_row.resize(std::min(kept, agent_of_row.size()));
    episode_of_row.resize(std::min(kept, episode_of_row.size()));
    action_probability.resize(std::min(kept, action_probability.size()));
  }
};

/// Whether the row says what was done where, and for what reward. It may lack its next state.
inline bool is_known(const Transition& row) {
  return row.state != kNoId && row.action != kNoId && !std::isnan(row.reward);
}

}  // namespace wireloom::tabular
