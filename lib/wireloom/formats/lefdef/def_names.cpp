#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/formats/lefdef/def.h"

namespace wireloom::formats {

void append_def_spelling(std::string& word, std::string_view level) {
  for (const char c : level) {
    const bool syntax =
        word.empty() && (c == '#' || c == '"' || c == '(' || c == '+' || c == '-' || c == '*');
    if (syntax || c == '[' || c == ']' || c == '/' || c == '\\' || c == ';' || c == ')')
      word += '\\';
    word += is_blank(c) || c == 0 ? '_' : c;
  }
}

std::string def_spelling(std::string_view plain, bool bus_bit) {
  if (equals_ignoring_case(plain, "PIN") || equals_ignoring_case(plain, "MUSTJOIN"))
    return fmt::format("\\{}", plain);
  std::string_view bit;
  const std::size_t open =
      bus_bit && plain.ends_with(']') ? plain.rfind('[') : std::string_view::npos;
  if (open != std::string_view::npos && open > 0 &&
      plain.find_first_not_of("-0123456789", open + 1) == plain.size() - 1) {
    bit = plain.substr(open);
    plain.remove_suffix(bit.size());
  }
  std::string word;
  for (std::size_t slash = 0; (slash = plain.find('/')) != std::string_view::npos;
       plain.remove_prefix(slash + 1)) {
    append_def_spelling(word, plain.substr(0, slash));
    word += '/';
  }
  append_def_spelling(word, plain);
  return word += bit;
}

std::string in_style(NameStyle style, std::string_view spelling) {
  if (style == NameStyle()) return std::string(spelling);
  std::string word;
  bool escaped = false;
  for (const char c : spelling) {
    const bool special = c == style.divider || c == style.bus_open || c == style.bus_close;
    if (!escaped && c != '/' && special) word += '\\';
    word += !escaped && c == '/' ? style.divider : c;
    escaped = !escaped && c == '\\';
  }
  return word;
}

}  // namespace wireloom::formats
