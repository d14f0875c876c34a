#include "wireloom/formats/si_unit.h"

#include <array>
#include <utility>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {

std::optional<double> parse_si_unit(std::string_view text, std::string_view symbol) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kPrefixes = {
      {{"k", 1e3}, {"m", 1e-3}, {"u", 1e-6}, {"n", 1e-9}, {"p", 1e-12}, {"f", 1e-15}, {"", 1}}};
  const auto take_suffix = [&](std::string_view suffix) {
    const bool has = text.size() >= suffix.size() &&
                     equals_ignoring_case(text.substr(text.size() - suffix.size()), suffix);
    if (has) text.remove_suffix(suffix.size());
    return has;
  };
  text = trim(text);
  if (!take_suffix(symbol)) return std::nullopt;
  for (const auto& [prefix, scale] : kPrefixes) {
    if (!take_suffix(prefix)) continue;
    const std::optional<double> count = text.empty() ? 1 : parse_number<double>(trim(text));
    if (count && *count > 0) return *count * scale;
    break;
  }
  return std::nullopt;
}

}  // namespace wireloom::formats
