#include "wireloom/tabular/files/q_table.h"

#include <tuple>

#include "wireloom/base/resources.h"
#include "wireloom/base/table_reader.h"

namespace wireloom::tabular {
namespace {

constexpr int kVersion = 1;

enum : std::size_t { kStateColumn, kActionColumn, kQColumn, kAgentColumn };

struct Entry {
  Id agent;
  Choice choice;
  std::int64_t line;
};

// The opening comment, as in "Wireloom Q-table, version 1, gamma 0.95, rows 64".
struct Stamp {
  std::optional<double> gamma;
  std::optional<std::size_t> rows;
  bool unfinished = false;

  void read(Scanner& line) {
    const std::string_view comment = line.rest();
    if (!comment.starts_with("Wireloom ")) return;
    const auto value_of = [&](std::string_view key) {
      const std::size_t at = comment.find(key);
      const std::string_view rest =
          at == std::string_view::npos ? "" : comment.substr(at + key.size());
      return rest.substr(0, rest.find_first_of("\t,;| \""));
    };
    const std::string_view version = value_of("version ");
    if (!version.empty() && parse_number<int>(version) != kVersion) {
      line.fail(fmt::format("this release reads format version {}, not {}; use a later one",
                            kVersion, quote_excerpt(version)));
    }
    gamma = parse_number<double>(value_of("gamma "));
    // Tables that were joined add up.
    if (const auto count = parse_number<std::uint32_t>(value_of("rows "))) {
      rows = rows.value_or(0) + *count;
    }
    unfinished |= comment.find("unfinished") != std::string_view::npos;
  }
};

StringList cells_of(const Names& names) {
  StringList cells;
  for (Id id = 0; id < names.size(); ++id) cells.push_back(table_cell(names[id]));
  return cells;
}

std::vector<Entry> read_entries(TableReader& table, const Environment& environment, Names& agents,
                                std::size_t& rows, Monitor& monitor) {
  const Pairs& pairs = environment.model.pairs;
  std::vector<Entry> entries;
  bool warned = false;
  for (; table.next_row(); ++rows) {
    const std::optional<Id> state = environment.states.find(table.label(kStateColumn));
    if (!state) table.fail_cell(kStateColumn, "a state of " + environment.name);
    const std::optional<Id> action = environment.actions.find(table.label(kActionColumn));
    if (!action) table.fail_cell(kActionColumn, "an action of " + environment.name);
    const double q = table.number(kQColumn);
    const Id agent = table.has(kAgentColumn) ? agents.intern(table.label(kAgentColumn)) : 0;
    const Id pair = pairs.of({0, *state, *action, 0, false});
    if (pair < pairs.first[*state + 1] && pairs.action[pair] == *action) {
      entries.push_back({agent, {*state, pair, q}, table.line()});
      if (entries.size() % (1U << 20U) == 0) require_memory(100.0 * entries.size(), "the Q-table");
    } else if (pairs.choices(*state) > 0 && !std::exchange(warned, true)) {
      monitor.warn(at_location(table.location(),
                               "that action is not open in that state; it and "
                               "any others like it are passed over"));
    }
  }
  return entries;
}

}  // namespace

std::vector<double> table_values(std::span<const Word> table, const Options& options) {
  std::vector<double> values;
  values.reserve(table.size());
  for (const Word word : table) {
    values.push_back(options.number == Number::kInt32 ? 1.0 * word / options.scale
                                                      : Fp32::value(word));
  }
  return values;
}

void write_q_table(OutputFile& out, const Log& log, const Pairs& pairs, std::span<const double> q,
                   const Options& options, bool finished) {
  const bool single =
      options.number == Number::kFp32 && options.algorithm != Algorithm::kCertaintyEquivalence;
  const StringList states = cells_of(log.state_names);
  const StringList actions = cells_of(log.actions);
  out.print("# Wireloom Q-table, version {}, gamma {}, rows {}{}\n", kVersion, options.gamma,
            pairs.size(), finished ? "" : ", unfinished");
  out.print("state\taction\tq\tcount{}\n", log.multi_agent() ? "\tagent" : "");
  for (Id table = 0; table < log.tables(); ++table) {
    const std::string agent = log.multi_agent() ? '\t' + table_cell(log.agents[table]) : "";
    for (Id pair = pairs.first[log.agent_first_state[table]];
         pair < pairs.first[log.agent_first_state[table + 1]]; ++pair) {
      out.print("{}\t{}\t", states[log.name_of_state[pairs.state[pair]]],
                actions[pairs.action[pair]]);
      if (single) {
        out.print("{}", static_cast<float>(q[pair]));
      } else {
        out.print("{}", q[pair]);
      }
      out.print("\t{}{}\n", pairs.count[pair], agent);
    }
  }
}

Policies read_policies(InputFile file, const Environment& environment, Monitor& monitor,
                       bool allow_partial) {
  const std::string name = file.name();
  Stamp stamp;
  TableReader table(std::move(file),
                    {.columns = {{{"state"}}, {{"action"}}, {{"q", "q_value"}}, {{"agent"}, false}},
                     .has_labels = true,
                     .on_comment = [&](Scanner& line) { stamp.read(line); }});
  Policies policies;
  policies.gamma = stamp.gamma;
  if (policies.gamma && (*policies.gamma < 0 || *policies.gamma > 1)) {
    throw InputError({name}, fmt::format("expected gamma from 0 to 1, found {}", *policies.gamma));
  }
  std::size_t rows = 0;
  std::vector<Entry> entries = read_entries(table, environment, policies.agents, rows, monitor);
  const bool is_short = rows < stamp.rows.value_or(0);
  if ((stamp.unfinished || is_short) && !allow_partial) {
    throw InputError({name}, (is_short ? fmt::format("the table was written with {}, but has {}",
                                                     counted(*stamp.rows, "row"), rows)
                                       : "the table is unfinished") +
                                 "; --partial judges it as it is");
  }
  policies.finished = !stamp.unfinished && !is_short;
  if (entries.empty()) throw InputError({name}, "the Q-table has no rows");
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.agent, entry.choice.pair, entry.line);
  });
  policies.choices.resize(std::max<Id>(1, policies.agents.size()));
  const Entry* previous = nullptr;
  for (const Entry& entry : entries) {
    if (previous != nullptr && previous->agent == entry.agent &&
        previous->choice.pair == entry.choice.pair) {
      throw InputError({name, entry.line},
                       fmt::format("line {} has the same state and action", previous->line));
    }
    previous = &entry;
    std::vector<Choice>& choices = policies.choices[entry.agent];
    if (choices.empty() || choices.back().state != entry.choice.state) {
      choices.push_back(entry.choice);
    } else if (beats(entry.choice.q, choices.back().q)) {
      choices.back() = entry.choice;
    }
  }
  return policies;
}

}  // namespace wireloom::tabular
