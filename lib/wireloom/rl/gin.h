#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/rl/settings.h"

// Circuit Training's settings, such as "train.num_epochs = 4".

namespace wireloom::rl {

/// Our setting, with a value that suits it; nothing for a binding that has no work to do here.
/// Throws a UsageError that names any other.
std::optional<NamedValue> parse_gin_binding(std::string_view binding);

/// The settings of a file with a binding on each line.
std::vector<NamedValue> read_gin_file(InputFile file);

}  // namespace wireloom::rl
