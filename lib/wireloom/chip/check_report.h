#pragma once

#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"
#include "wireloom/chip/check.h"

namespace wireloom::chip {

/// `violations`, `hpwl_um`, and the count of each broken rule under `by_rule`.
Json check_figures(const Chip& chip, const Poses& poses, std::span<const Violation> violations);

/// An object for each, with its rule, objects, box and text.
Json violations_json(const Chip& chip, std::span<const Violation> violations);

/// The same as a table.
void write_violations(OutputFile& out, const Chip& chip, std::span<const Violation> violations);

/// "4 violations: 3 overlap, 1 halo".
std::string summary(std::span<const Violation> violations);

}  // namespace wireloom::chip
