#include "wireloom/tabular/files/q_table.h"

#include <tuple>

#include "wireloom/base/resources.h"
#include "wireloom/tabular/files/sheet.h"

namespace wireloom::tabular {
namespace {

enum : std::size_t { kStateColumn, kActionColumn, kQColumn, kAgentColumn };

struct Entry {
  Id agent;
  Choice choice;
  std::int64_t line;
};

StringList cells_of(const Names& names) {
  StringList cells;
  for (Id id = 0; id < names.size(); ++id) cells.push_back(as_cell(names[id]));
  return cells;
}

std::vector<Entry> read_entries(Sheet& sheet, const Environment& environment, Names& agents,
                                Monitor& monitor) {
  const Pairs& pairs = environment.model.pairs;
  std::vector<Entry> entries;
  bool warned = false;
  while (sheet.next_row()) {
    const std::optional<Id> state = environment.states.find(sheet.label(kStateColumn));
    if (!state) sheet.fail_cell(kStateColumn, "a state of " + environment.name);
    const std::optional<Id> action = environment.actions.find(sheet.label(kActionColumn));
    if (!action) sheet.fail_cell(kActionColumn, "an action of " + environment.name);
    const double q = sheet.number(kQColumn);
    const Id agent = sheet.has(kAgentColumn) ? agents.intern(sheet.label(kAgentColumn)) : 0;
    const Id pair = pairs.of({0, *state, *action, 0, false});
    if (pair < pairs.first[*state + 1] && pairs.action[pair] == *action) {
      entries.push_back({agent, {*state, pair, q}, sheet.location().line});
      if (entries.size() % (1U << 20U) == 0) require_memory(100.0 * entries.size(), "the Q-table");
    } else if (pairs.choices(*state) > 0 && !std::exchange(warned, true)) {
      monitor.warn(at_location(sheet.location(),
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
                   const Options& options) {
  const bool single =
      options.number == Number::kFp32 && options.algorithm != Algorithm::kCertaintyEquivalence;
  const StringList states = cells_of(log.state_names);
  const StringList actions = cells_of(log.actions);
  out.print("# Wireloom Q-table, version {}, gamma {}\n", Sheet::kVersion, options.gamma);
  out.print("state\taction\tq\tcount{}\n", log.multi_agent() ? "\tagent" : "");
  for (Id table = 0; table < log.tables(); ++table) {
    const std::string agent = log.multi_agent() ? '\t' + as_cell(log.agents[table]) : "";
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

Policies read_policies(InputFile file, const Environment& environment, Monitor& monitor) {
  const std::string name = file.name();
  Sheet sheet(std::move(file), {{{"state"}}, {{"action"}}, {{"q", "q_value"}}, {{"agent"}, false}},
              monitor);
  Policies policies;
  policies.gamma = sheet.gamma();
  if (policies.gamma && (*policies.gamma < 0 || *policies.gamma > 1)) {
    throw InputError({name}, fmt::format("expected gamma from 0 to 1, found {}", *policies.gamma));
  }
  std::vector<Entry> entries = read_entries(sheet, environment, policies.agents, monitor);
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
