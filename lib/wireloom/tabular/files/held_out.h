#pragma once

#include "wireloom/base/output_file.h"
#include "wireloom/tabular/logged_rows.h"

namespace wireloom::tabular {

/// Moves a random `share` of the episodes from `log` to `out`, as a log of its own, and returns how
/// many. `log` must have been read with its episodes.
Id hold_out(LoggedRows& log, double share, std::uint64_t seed, OutputFile& out, char separator);

}  // namespace wireloom::tabular
