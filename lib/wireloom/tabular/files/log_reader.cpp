#include "wireloom/tabular/files/log_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "wireloom/base/resources.h"
#include "wireloom/base/table_reader.h"
#include "wireloom/tabular/files/end_flags.h"
#include "wireloom/tabular/files/text_cache.h"
#include "wireloom/tabular/files/twins.h"

namespace wireloom::tabular {
namespace {

enum : std::size_t {
  kState,
  kAction,
  kReward,
  kNextState,
  kTerminated,
  kTruncated,
  kAgent,
  kOthers
};

std::vector<TableFormat::Column> log_columns() {
  return {{{"state", "observation", "obs", "observations", "states", "s"}},
          {{"action", "actions", "a"}},
          {{"reward", "rewards", "r"}},
          {{"next_state", "next_observation", "next_obs", "next_observations", "next_states",
            "new_state", "s'"}},
          {end_column_names(), false},
          {{"truncated", "truncateds", "truncations", "is_truncated", "TimeLimit.truncated",
            "info.TimeLimit.truncated", "timeout", "timeouts"},
           false},
          {{"agent", "agent_id"}, false}};
}

// `done` is set for both kinds of end.
bool has_done(const TableReader& table) {
  return table.name(kTerminated).find("done") != std::string_view::npos;
}

// As R, pandas, databases and spreadsheets write it.
bool is_missing_value(std::string_view cell) {
  constexpr auto kSpellings = std::to_array<std::string_view>(
      {"NA", "NaN", "nan", "<NA>", "N/A", "#N/A", "NULL", "null", "\\N"});
  return std::ranges::count(kSpellings, cell) > 0;
}

// Interns the names in a column, and watches for the stray word among numbers that is likely a
// slip.
class NameReader {
 public:
  NameReader(const TableReader& table, Names& names) : table_(table), names_(names) {}

  Id read(std::size_t column) {
    return cache_.get(table_.text(column), [&] { return intern(column); });
  }

  // A word may be meant as a name, but "1,000" or "1O" was meant as a number.
  void judge_strays(Monitor& monitor) const {
    if (labels_ == 0 || numbers_ <= labels_) return;
    if (near_number_) throw InputError(near_number_->first, near_number_->second);
    monitor.warn(first_label_);
  }

 private:
  [[gnu::noinline]] Id intern(std::size_t column) {
    const Id known = names_.size();
    const Id id = names_.intern(table_.label(column));
    if (id == known) check_new(column, id);
    return id;
  }

  void check_new(std::size_t column, Id id) {
    if (names_.number(id)) {
      ++numbers_;
      return;
    }
    if (!table_.has_header()) table_.fail_cell(column, "a whole number");
    const std::string_view name = names_[id];
    if (is_missing_value(name)) table_.fail_cell(column, "a name, not a missing value");
    const bool is_code = std::ranges::all_of(name, is_digit);  // Such as "007".
    if (!near_number_ && !is_code && (is_digit(name[0]) || name == "None")) {
      near_number_ = {table_.location(),
                      fmt::format("{}: {} stands among whole numbers, but is none",
                                  table_.name(column), quote_excerpt(name))};
    }
    if (labels_++ > 0) return;
    first_label_ =
        at_location(table_.location(),
                    fmt::format("{}: {} stands among whole numbers, and is taken for a label",
                                table_.name(column), quote_excerpt(names_[id])));
  }

  const TableReader& table_;
  Names& names_;
  TextCache<Id> cache_;
  std::size_t numbers_ = 0;
  std::size_t labels_ = 0;
  std::string first_label_;
  std::optional<std::pair<Location, std::string>> near_number_;
};

void read_row(TableReader& table, NameReader& states, NameReader& actions,
              TextCache<double>& rewards, Transition& row) {
  row.state = states.read(kState);
  row.action = actions.read(kAction);
  row.reward = rewards.get(table.text(kReward),
                           [&] { return table.number(kReward) + 0.0; });  // No negative zero.
  if (std::abs(row.reward) > kMaxReward) table.fail_cell(kReward, "a number within 1e30 of zero");
  row.terminated = table.flag(kTerminated);
  if (table.flag(kTruncated) && has_done(table)) row.terminated = false;
  const bool is_blank_end = row.terminated && (table.text(kNextState).empty() ||
                                               is_missing_value(table.text(kNextState)));
  row.next_state = is_blank_end ? row.state : states.read(kNextState);
}

}  // namespace

LogReader::LogReader(LogOptions options, Monitor& monitor) : options_(options), monitor_(monitor) {
  if (options_.actions) log_.actions = Names::counting(*options_.actions);
}

void LogReader::add(InputFile file) {
  const std::string name = file.name();
  TableReader table(std::move(file),
                    {.columns = log_columns(), .bare_widths = {4}, .has_labels = true});
  const Location header = table.location();
  const bool by_agent = options_.multi_agent && !options_.equal_agents;
  if (files_++ == 0) agents_are_named_ = table.has(kAgent);
  if (by_agent && agents_are_named_ != table.has(kAgent)) {
    table.fail("either every log or none must have a column named agent");
  }
  if (!by_agent && table.has(kAgent) && files_ == 1) {
    monitor_.note("the agent column is not used; --multi-agent gives each agent its own table");
  }
  const Id file_agent = by_agent && !agents_are_named_ ? log_.agents.intern(name) : 0;
  if (by_agent && !agents_are_named_ && log_.agents.size() != files_) {
    throw UsageError(at_location({name}, "it is given twice, but each agent needs its own name"));
  }

  NameReader states(table, log_.state_names);
  NameReader actions(table, log_.actions);
  TextCache<double> rewards;
  UnknownFlags unknown_flags(table, table.has(kTerminated) ? table.column_count() : kOthers);
  std::size_t rows = log_.rows.size();
  const std::size_t rows_before = rows;
  while (table.next_row()) {
    read_row(table, states, actions, rewards, log_.rows.emplace_back());
    unknown_flags.see_row();
    if (options_.actions && log_.actions.size() > *options_.actions) {
      table.fail_cell(kAction, fmt::format("a number below {} (--actions)", *options_.actions));
    }
    if (by_agent) {
      agent_of_row_.push_back(agents_are_named_ ? log_.agents.intern(table.label(kAgent))
                                                : file_agent);
    }
    if (++rows % (1U << 20U) == 0) {
      if (rows > kMaxRows) table.fail(fmt::format("a log may have {} rows", kMaxRows));
      require_memory(40.0 * rows + 120.0 * log_.state_names.size(),
                     fmt::format("a log of over {} rows", rows));
    }
  }
  if (rows == rows_before) throw InputError({name}, "the log has no rows");
  unknown_flags.refuse_any();
  states.judge_strays(monitor_);
  actions.judge_strays(monitor_);
  if (has_done(table) && !table.has(kTruncated) && ends_are_inconsistent(log_, rows_before)) {
    throw InputError(header, fmt::format("the same step is sometimes {0} and sometimes not, as if "
                                         "{0} marked time limits too; add a column truncated, or "
                                         "name it terminated if nothing follows such rows",
                                         table.name(kTerminated)));
  }
}

void LogReader::group_rows_by_agent() {
  // Files keep the order in which they were named.
  if (agents_are_named_) {
    const std::vector<Id> new_id = log_.agents.sort();
    for (Id& agent : agent_of_row_) agent = new_id[agent];
  }
  std::vector<std::size_t>& first = log_.agent_first_row;
  first.assign(log_.agents.size() + 1, 0);
  for (const Id agent : agent_of_row_) ++first[agent + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  if (std::ranges::is_sorted(agent_of_row_)) return;
  require_memory(2.2 * sizeof(Transition) * log_.rows.size(), "sorting the log by agent");
  std::deque<Transition> grouped(log_.rows.size());
  std::vector<std::size_t> next = first;
  auto agent = agent_of_row_.begin();
  for (const Transition& row : log_.rows) grouped[next[*agent++]++] = row;
  log_.rows = std::move(grouped);
}

// Gives each agent states of its own, in the order of their names.
void LogReader::separate_states() {
  const std::vector<Id> new_name = log_.state_names.sort();
  const std::vector<Id> new_action = log_.actions.sort();
  std::vector<Id> state_of(new_name.size(), kNoId);
  std::vector<Id> seen;
  log_.agent_first_state = {0};
  for (std::size_t agent = 0; agent + 1 < log_.agent_first_row.size(); ++agent) {
    const auto begin = log_.rows.begin() + log_.agent_first_row[agent];
    const auto end = log_.rows.begin() + log_.agent_first_row[agent + 1];
    std::for_each(begin, end, [&](const Transition& row) {
      for (const Id name : {row.state, row.next_state}) {
        if (state_of[name] != kNoId) continue;
        state_of[name] = 0;
        seen.push_back(name);
      }
    });
    std::ranges::sort(seen, {}, [&](Id name) { return new_name[name]; });
    for (const Id name : seen) {
      state_of[name] = log_.states();
      log_.name_of_state.push_back(new_name[name]);
    }
    std::for_each(begin, end, [&](Transition& row) {
      row.state = state_of[row.state];
      row.action = new_action[row.action];
      row.next_state = state_of[row.next_state];
    });
    for (const Id name : seen) state_of[name] = kNoId;
    seen.clear();
    log_.agent_first_state.push_back(log_.states());
  }
}

Log LogReader::finish() && {
  const std::size_t rows = log_.rows.size();
  if (options_.multi_agent && !options_.equal_agents) {
    if (!agents_are_named_ && files_ == 1) {
      throw UsageError("--multi-agent needs a column named agent, several logs, or --agents N");
    }
    group_rows_by_agent();
  } else {
    const Id pieces = options_.equal_agents.value_or(1);
    if (pieces > rows) {
      throw UsageError(
          fmt::format("--agents {} is more than the log's {}", pieces, counted(rows, "row")));
    }
    if (options_.equal_agents) log_.agents = Names::counting(pieces);
    for (Id piece = 0; piece <= pieces; ++piece) {
      log_.agent_first_row.push_back(piece_start(rows, pieces, piece));
    }
  }
  warn_of_twins(log_.state_names, monitor_);
  warn_of_twins(log_.actions, monitor_);
  separate_states();
  return std::move(log_);
}

Log read_log(InputFile file, const LogOptions& options, Monitor& monitor) {
  LogReader reader(options, monitor);
  reader.add(std::move(file));
  return std::move(reader).finish();
}

}  // namespace wireloom::tabular
