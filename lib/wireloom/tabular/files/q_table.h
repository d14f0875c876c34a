#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/tabular/environment.h"
#include "wireloom/tabular/options.h"
#include "wireloom/tabular/update.h"

namespace wireloom::tabular {

/// A learner's entries as the numbers they stand for.
std::vector<double> table_values(std::span<const Word> table, const Options& options);

/// `q` has a value for each pair, and is written with just the digits that `options` gave it.
void write_q_table(OutputFile& out, const Log& log, const Pairs& pairs, std::span<const double> q,
                   const Options& options, bool finished = true);

/// What a Q-table does in one state of an environment.
struct Choice {
  Id state;
  Id pair;  ///< Of the environment's model.
  double q;
};

struct Policies {
  Names agents;                              ///< Empty if the table has no such column.
  std::vector<std::vector<Choice>> choices;  ///< For each agent or the only table, by state.
  std::optional<double> gamma;
  bool finished = true;
};

/// The greedy policy of each table in the file: the best listed action, the lowest on ties.
/// A table that is unfinished or cut off is an InputError, unless `allow_partial`.
Policies read_policies(InputFile file, const Environment& environment,
                       Monitor& monitor = Monitor::silent(), bool allow_partial = false);

}  // namespace wireloom::tabular
