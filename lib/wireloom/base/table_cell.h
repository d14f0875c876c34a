#pragma once

#include <string>
#include <string_view>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom {

/// A user's text as one cell of a tab-separated table, which a spreadsheet neither splits nor runs.
inline std::string table_cell(std::string_view text) {
  const bool formula =
      text.find_first_of("=+-@\"") == 0 && text != "-" && !parse_number<double>(text);
  return std::string(formula ? "'" : "").append(printable(text));
}

}  // namespace wireloom
