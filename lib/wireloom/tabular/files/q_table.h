#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/tabular/environment.h"
#include "wireloom/tabular/options.h"
#include "wireloom/tabular/safe_policy.h"
#include "wireloom/tabular/update.h"

namespace wireloom::tabular {

/// A learner's entries as the numbers they stand for.
std::vector<double> table_values(std::span<const Word> table, const Options& options);

/// `q` has a value for each pair, and is written with just the digits that `options` gave it.
void write_q_table(OutputFile& out, const Log& log, const Pairs& pairs, std::span<const double> q,
                   const Options& options, bool finished = true);

/// The same with the columns `supported` and `probability`.
void write_q_table(OutputFile& out, const Log& log, const Pairs& pairs, const SafePolicy& policy,
                   double gamma, bool finished = true);

/// A Q-table as its file has it.
struct QTable {
  struct Entry {
    Id agent;
    Id state;
    Id action;
    double q;
    double probability;   ///< 0 without that column.
    std::uint32_t count;  ///< Likewise.
    std::int64_t line;
  };

  std::string file;
  Names states;  ///< These two in the order of their names.
  Names actions;
  Names agents;                ///< Empty if the table has no such column.
  std::vector<Entry> entries;  ///< By agent, state and action.
  bool has_probabilities = false;
  std::optional<double> gamma;
  bool finished = true;

  /// The entries that the policy takes, with probabilities that add up to 1 in each state. Without
  /// that column it is the best listed action, and the lowest on ties.
  [[nodiscard]] std::vector<Entry> policy() const;
};

/// A table that is unfinished or cut off is an InputError, unless `allow_partial`.
QTable read_q_table(InputFile file, bool allow_partial = false);

/// What a Q-table does in one state of an environment. A state has several if it mixes actions.
struct Choice {
  Id state;
  Id pair;  ///< Of the environment's model.
  double q;
  double probability = 1;
};

struct Policies {
  Names agents;                              ///< Empty if the table has no such column.
  std::vector<std::vector<Choice>> choices;  ///< For each agent or the only table, by state.
  std::optional<double> gamma;
  bool finished = true;
};

/// The policy of each table in the file, in the terms of an environment.
Policies read_policies(InputFile file, const Environment& environment,
                       Monitor& monitor = Monitor::silent(), bool allow_partial = false);

}  // namespace wireloom::tabular
