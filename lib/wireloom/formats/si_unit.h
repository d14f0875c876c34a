#pragma once

#include <optional>
#include <string_view>

namespace wireloom::formats {

/// "10ps" is 1e-11 for the symbol "s", and "kOhm" is 1000 for "ohm". Case does not matter.
std::optional<double> parse_si_unit(std::string_view text, std::string_view symbol);

}  // namespace wireloom::formats
