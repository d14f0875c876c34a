#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/json.h"

namespace wireloom::snn {

constexpr std::size_t kMaxNetworkValues = std::size_t{1} << 25U;

/// A network's file, of at most 256 MiB.
Json parse_document(InputFile& file);

/// Applies "path=value", as described under SETTINGS in wireloom-network(5). What it makes
/// has the line 0.
void apply_setting(Json& root, std::string_view setting);

/// "unknown WHAT 'word'", and the nearest of the known words or else a few of them.
std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& known);

}  // namespace wireloom::snn
