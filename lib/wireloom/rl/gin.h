#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/rl/settings.h"

// Circuit Training's settings, such as "train.num_epochs = 4".

namespace wireloom::rl {

/// What the bindings of Circuit Training's create_placement_cost ask of macros.
struct MacroBindings {
  Size spacing_um;
  std::vector<std::string> fixed_names;  ///< Regular expressions.
  std::optional<std::vector<Blockage>> blockages;
};

/// Moves those out of `values`, which then holds settings of training alone.
MacroBindings take_macro_bindings(std::vector<NamedValue>& values);

/// Our setting, with a value that suits it; nothing for a binding that has no work to do here.
/// Throws a UsageError that names any other.
std::optional<NamedValue> parse_gin_binding(std::string_view binding);

/// The settings of a file of bindings. Only a list may run over several lines.
std::vector<NamedValue> read_gin_file(InputFile file);

}  // namespace wireloom::rl
