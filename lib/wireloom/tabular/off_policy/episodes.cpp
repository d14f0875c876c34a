#include "wireloom/tabular/off_policy/episodes.h"

#include <numeric>

#include "wireloom/base/resources.h"

namespace wireloom::tabular {
namespace {

// As in SwiftRL's files: if no row is marked, a state that is never left is terminal.
void terminate_at_dead_ends(LoggedRows& log) {
  if (std::ranges::any_of(log.rows, &Transition::terminated)) return;
  std::vector<bool> is_left(log.states.size());
  for (const Transition& row : log.rows) {
    if (row.state != kNoId) is_left[row.state] = true;
  }
  for (Transition& row : log.rows) {
    row.terminated = !row.truncated && row.next_state != kNoId && !is_left[row.next_state];
  }
}

// Leaves out the rows that are not known, and gives each episode the range of the rest.
std::vector<Episodes::Episode> trace_episodes(LoggedRows& log) {
  std::vector<Episodes::Episode> episodes(log.episodes);
  std::vector<Id> expected(log.episodes);  // The state that goes on with it; kNoId after a gap.
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    const Transition& row = log.rows[i];
    Episodes::Episode& episode = episodes[log.episode_of_row[i]];
    Id& state = expected[log.episode_of_row[i]];
    const bool goes_on =
        is_known(row) && state != kNoId && (episode.steps == 0 || state == row.state);
    state = goes_on ? row.next_state : kNoId;
    episode.end += is_known(row) ? 1 : 0;
    if (!goes_on) continue;
    ++episode.steps;
    episode.terminates = row.terminated;
  }
  std::size_t rows = 0;
  for (Episodes::Episode& episode : episodes) {
    episode.first = rows;
    episode.end = rows += episode.end;
  }
  log.keep_rows([&](std::size_t row) { return is_known(log.rows[row]); });
  return episodes;
}

void take_policy(const LoggedRows& log, const QTable& table, Id agent, Episodes& held) {
  const Pairs& pairs = held.pairs;
  const auto pair_of = [&](const QTable::Entry& entry) {
    const std::optional<Id> state = log.states.find(table.states[entry.state]);
    const std::optional<Id> action = log.actions.find(table.actions[entry.action]);
    return entry.agent == agent && state && action ? pairs.find(*state, *action) : kNoId;
  };
  held.policy.resize(pairs.size());
  for (const QTable::Entry& entry : table.policy()) {
    if (const Id pair = pair_of(entry); pair != kNoId) held.policy[pair] = entry.probability;
  }
  // The learner leaves out the rows without a next state.
  std::vector<std::uint32_t> counts(pairs.size());
  for (const Episodes::Row& row : held.rows) counts[row.pair] += row.next_state == kNoId ? 0 : 1;
  for (const QTable::Entry& entry : table.entries) {
    const Id pair = pair_of(entry);
    if (pair == kNoId && entry.agent == agent && entry.count > 0) return;
    if (pair != kNoId) counts[pair] -= entry.count;
  }
  held.is_training_log = std::ranges::all_of(counts, [](auto left) { return left == 0; });
}

}  // namespace

Episodes gather_episodes(LoggedRows log, const QTable& table, Id agent) {
  require_memory(130.0 * log.rows.size(), "the held-out episodes");
  terminate_at_dead_ends(log);
  Episodes held;
  held.episodes = trace_episodes(log);
  held.pairs = find_pairs(log.rows, log.states.size(), log.actions.size(), Unseen::kMask);
  held.state_rows.resize(log.states.size());
  held.rows.resize(log.rows.size());
  held.action_probability.resize(log.action_probability.size());
  std::vector<std::uint32_t> taken(log.episodes);
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    const Transition& row = log.rows[i];
    const Id episode = log.episode_of_row[i];
    const std::size_t place = held.episodes[episode].first + taken[episode]++;
    held.rows[place] = {row.reward, held.pairs.of(row),
                        row.terminated ? Episodes::kEnd : row.next_state};
    ++held.state_rows[row.state];
    if (!log.action_probability.empty()) held.action_probability[place] = log.action_probability[i];
  }
  std::erase_if(held.episodes, [](const Episodes::Episode& e) { return e.first == e.end; });
  take_policy(log, table, agent, held);
  return held;
}

}  // namespace wireloom::tabular
