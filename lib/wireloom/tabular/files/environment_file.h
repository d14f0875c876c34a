#pragma once

#include <optional>
#include <string>

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/tabular/environment.h"

namespace wireloom::tabular {

/// A transition table. Episodes start in the state of its first row, until read_starts().
Environment read_environment(InputFile file, Monitor& monitor = Monitor::silent());
void read_starts(InputFile file, Environment& environment);

void write_transitions(OutputFile& out, const Environment& environment, char separator = '\t');
void write_starts(OutputFile& out, const Environment& environment, char separator = '\t');

/// The file of start states that goes with a table by its name, if there is one: X.start.tsv for
/// X.mdp.tsv.
std::optional<std::string> starts_beside(const std::string& table_path);

}  // namespace wireloom::tabular
