#include "wireloom/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/utf.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace wireloom {

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return x == y || (is_letter(x) && (x ^ y) == 0x20); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t length = 0;
  UChar32 code = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): ICU's macro.
  U8_NEXT(bytes, length, text.size(), code);
  return code < 0 || U_IS_UNICODE_NONCHAR(code) ? 0 : length;  // XML refuses some of those.
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const auto byte = static_cast<unsigned char>(text[0]);
    if (byte == '\n' || byte == '\t') {
      out += byte == '\n' ? "\\n" : "\\t";
    } else if (length == 0 || byte < 0x20 || byte == 0x7F) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string quote_excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 160;
  if (text.size() <= kLongest) return fmt::format("'{}'", printable(text));
  // Hierarchical names differ at both ends.
  return fmt::format("'{}...{}'", printable(text.substr(0, kLongest / 2)),
                     printable(text.substr(text.size() - kLongest / 2)));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_some(std::span<const std::string> first, std::size_t total) {
  std::string out = fmt::format("{}", fmt::join(first, ", "));
  if (total > first.size()) out += fmt::format(" and {} more", total - first.size());
  return out;
}

}  // namespace wireloom
