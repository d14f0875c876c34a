#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "wireloom/tabular/names.h"

namespace wireloom::tabular {

/// Rewards beyond this could take a single-precision table to infinity.
constexpr double kMaxReward = 1e30;

struct Transition {
  double reward;
  Id state;
  Id action;
  Id next_state;
  bool terminated;         ///< Nothing follows.
  bool truncated = false;  ///< The episode was cut short here. To a learner it is an ordinary row.
};

/// Logged transitions. States and actions are numbered in the order of their names.
///
/// Independent agents share no state: each has a run of rows and a run of states of its own, so
/// that one table holds all of theirs side by side.
struct Log {
  std::deque<Transition> rows;
  Names state_names;
  Names actions;
  std::vector<Id> name_of_state;  ///< Into state_names.

  Names agents;  ///< Empty unless the agents learn apart.
  std::vector<std::size_t>
      agent_first_row;  ///< These two have one more entry than there are tables.
  std::vector<Id> agent_first_state;

  [[nodiscard]] Id states() const { return static_cast<Id>(name_of_state.size()); }
  [[nodiscard]] bool multi_agent() const { return agents.size() > 0; }
  [[nodiscard]] std::size_t tables() const { return agent_first_state.size() - 1; }
};

/// Where piece `index` of `count` nearly equal ones starts.
constexpr std::size_t piece_start(std::size_t total, std::size_t count, std::size_t index) {
  return index * total / count;
}

}  // namespace wireloom::tabular
