#include "wireloom/tabular/off_policy/episodes.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "wireloom/base/error.h"
#include "wireloom/base/resources.h"

namespace wireloom::tabular {
namespace {

// Whether the last rows of episodes are ends or were cut short decides every estimate.
void refuse_unmarked_ends(const LoggedRows& log) {
  std::vector<std::uint32_t> lengths(log.episodes);
  std::vector<bool> just_stops(log.episodes);
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    const Transition& row = log.rows[i];
    ++lengths[log.episode_of_row[i]];
    just_stops[log.episode_of_row[i]] =
        !row.terminated && !row.truncated && row.next_state != kNoId;
  }
  const std::uint32_t longest = std::ranges::max(lengths);
  std::size_t early = 0;
  for (Id i = 0; i < log.episodes; ++i) early += just_stops[i] && lengths[i] < longest ? 1 : 0;
  if (early < 2 || 10 * early <= log.episodes) return;
  throw UsageError(
      fmt::format("{} of the log's {} episodes stop early, and no row is marked terminated; mark "
                  "each one's last row in a column terminated or truncated",
                  early, log.episodes));
}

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
  refuse_unmarked_ends(log);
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

// The binomial chance that over half of the trials succeed.
double chance_of_majority(std::uint32_t trials, double chance) {
  double sum = 0;
  double term = std::pow(chance, trials);
  for (std::uint32_t wins = trials; 2 * wins > trials; --wins) {
    sum += term;
    term *= wins * (1 - chance) / ((trials - wins + 1) * chance);
  }
  return sum;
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
  std::vector<std::uint32_t> both;  // A pair's rows in the table and the log together.
  double learned = 0;
  for (const QTable::Entry& entry : table.entries) {
    if (entry.agent != agent || entry.count == 0) continue;
    const Id pair = pair_of(entry);
    if (pair == kNoId || counts[pair] < entry.count) return;
    both.push_back(entry.count + counts[pair]);
    learned += entry.count;
  }
  // Were the two logs independent, this many rare pairs would have more rows in the table. Common
  // ones tell less, since their counts rise and fall together.
  const double logged = std::accumulate(counts.begin(), counts.end(), 0.0);
  double expected = 0;
  for (const std::uint32_t rows : both) {
    if (rows <= 12) expected += chance_of_majority(rows, learned / (learned + logged));
  }
  // The chance of none is then below one in a thousand.
  held.is_training_log = learned == logged || expected > 7;
}

// Many logs mark a time limit as they do any other end. It shows as episodes that all terminate at
// the greatest length, by actions that seldom terminate earlier. On the logged model those would
// end episodes at any step.
void find_timeouts(Episodes& held) {
  if (held.episodes.empty()) return;
  const std::uint32_t longest =
      std::ranges::max(held.episodes, {}, &Episodes::Episode::steps).steps;
  std::vector<std::int64_t> lead(held.pairs.size());  // Of earlier rows that go on, over ends.
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  std::vector<Episodes::Episode*> suspects;
  for (Episodes::Episode& episode : held.episodes) {
    if (episode.steps == longest && episode.terminates) suspects.push_back(&episode);
    for (std::uint32_t step = 0; step < episode.steps && step + 1 < longest; ++step) {
      const Episodes::Row& row = held.rows[episode.first + step];
      lead[row.pair] += row.next_state == Episodes::kEnd ? -1 : 1;
      if (row.next_state == Episodes::kEnd) continue;
      low = std::min(low, row.reward);
      high = std::max(high, row.reward);
    }
  }
  const auto last = [&](const Episodes::Episode* episode) -> Episodes::Row& {
    return held.rows[episode->first + longest - 1];
  };
  const auto goes_on = [&](const Episodes::Episode& e) {
    return e.steps == longest && !e.terminates;
  };
  std::erase_if(suspects, [&](const auto* episode) { return lead[last(episode).pair] <= 0; });
  // By chance, ten such ends come together less than once in a thousand logs. A log that has more
  // episodes cut short there marks its limit already.
  if (suspects.size() < 10 ||
      std::cmp_less(suspects.size(), std::ranges::count_if(held.episodes, goes_on)))
    return;
  held.timed_out = suspects.size();
  const std::size_t outcomes = std::ranges::count_if(suspects, [&](const auto* episode) {
    return last(episode).reward < low || last(episode).reward > high;
  });
  held.pays_at_timeout = 10 * outcomes > suspects.size();
  if (held.pays_at_timeout) return;
  for (Episodes::Episode* episode : suspects) {
    episode->terminates = false;
    last(episode).next_state = kNoId;
  }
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
  find_timeouts(held);
  return held;
}

}  // namespace wireloom::tabular
