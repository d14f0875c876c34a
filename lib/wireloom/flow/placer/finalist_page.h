#pragma once

#include <span>
#include <string>

#include "wireloom/base/output_file.h"
#include "wireloom/flow/placer/macro_stage.h"

namespace wireloom::flow {

/// One HTML page with each finalist's picture and forecast, under its title.
void write_finalist_page(OutputFile& out, const Chip& chip, std::span<const Finalist> finalists,
                         std::span<const std::string> titles);

}  // namespace wireloom::flow
