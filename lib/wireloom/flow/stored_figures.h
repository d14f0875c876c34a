#pragma once

#include <span>

#include "wireloom/cost/baseline.h"

// What the gates of the chip tools share.

namespace wireloom::flow {

/// The one object that `tool --json` wrote, which must have a number for each of `keys`.
Json read_stored_figures(InputFile file, std::string_view tool,
                         std::span<const std::string_view> keys, int latest_version);

/// Adds a failure if the two differ, since the runs then cannot be compared.
void require_same(cost::Comparison& result, std::string_view what, const std::string& was,
                  const std::string& is);

}  // namespace wireloom::flow
