#include "wireloom/tabular/files/held_out.h"

#include <fmt/compile.h>

#include <algorithm>
#include <utility>

#include "wireloom/base/error.h"
#include "wireloom/base/random.h"
#include "wireloom/base/text.h"

namespace wireloom::tabular {
namespace {

// Numbers the steps so that they skip where rows are missing. Empty if none is.
std::vector<std::uint32_t> steps_with_gaps(const LoggedRows& log) {
  const auto lacks_next = [](const Transition& row) { return row.next_state == kNoId; };
  if (std::ranges::none_of(log.rows, lacks_next)) return {};
  std::vector<std::uint32_t> steps(log.rows.size());
  std::vector<const Transition*> last(log.episodes);
  std::vector<std::uint32_t> step(log.episodes);
  bool any = false;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Id episode = log.episode_of_row[i];
    const Transition* before = std::exchange(last[episode], &log.rows[i]);
    if (before == nullptr) continue;
    const bool is_gap = lacks_next(*before) && log.rows[i].state != kNoId;
    steps[i] = step[episode] += is_gap ? 2 : 1;
    any |= is_gap;
  }
  if (!any) steps.clear();
  return steps;
}

}  // namespace

Id hold_out(LoggedRows& log, double share, std::uint64_t seed, OutputFile& out, char separator) {
  const auto count = static_cast<Id>(std::round(share * log.episodes));
  if (count == 0 || count == log.episodes) {
    throw UsageError(fmt::format("--held-out: a share of {} does not split the log's {}", share,
                                 counted(log.episodes, "episode")));
  }
  std::vector<std::uint8_t> is_held(log.episodes);
  std::fill_n(is_held.begin(), count, 1);
  RandomStream(seed).shuffle(is_held);

  const StringList states = log.states.cells(separator);
  const StringList actions = log.actions.cells(separator);
  const StringList agents = log.agents.cells(separator);
  const auto cell = [](const StringList& cells, Id id) { return id == kNoId ? "NA" : cells[id]; };
  out.print("state{0}action{0}reward{0}next_state{0}terminated{0}truncated{0}episode", separator);
  const std::vector<std::uint32_t> steps = steps_with_gaps(log);
  if (!steps.empty()) out.print("{}step", separator);
  if (!log.action_probability.empty()) out.print("{}action_prob", separator);
  if (!log.agent_of_row.empty()) out.print("{}agent", separator);
  out.write("\n");
  fmt::memory_buffer line;
  for (std::size_t i = 0; i < log.rows.size(); ++i) {
    if (is_held[log.episode_of_row[i]] == 0) continue;
    const Transition& row = log.rows[i];
    line.clear();
    const auto add = [&](const auto& value) {
      fmt::format_to(fmt::appender(line), FMT_COMPILE("{}{}"), value, separator);
    };
    add(cell(states, row.state));
    add(cell(actions, row.action));
    add(row.reward);
    add(cell(states, row.next_state));
    add(row.terminated ? '1' : '0');
    add(row.truncated ? '1' : '0');
    add(log.episode_of_row[i]);
    if (!steps.empty()) add(steps[i]);
    if (!log.action_probability.empty()) add(log.action_probability[i]);
    if (!log.agent_of_row.empty()) add(agents[log.agent_of_row[i]]);
    line[line.size() - 1] = '\n';
    out.write({line.data(), line.size()});
  }
  log.keep_rows([&](std::size_t row) { return is_held[log.episode_of_row[row]] == 0; });
  return count;
}

}  // namespace wireloom::tabular
