#include "wireloom/formats/text_proto.h"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "wireloom/base/numbers.h"

namespace wireloom::formats {
namespace {

constexpr std::array<bool, 256> kInWord = [] {
  std::array<bool, 256> table{};
  for (int i = 0; i < 128; ++i) {
    const auto c = static_cast<char>(i);
    table[i] = is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '-' || c == '+';
  }
  return table;
}();

constexpr bool is_quote(int c) { return c == '"' || c == '\''; }

void append_utf8(std::string& out, unsigned code) {
  const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<unsigned, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLead[tail] | code >> 6 * tail);
  for (unsigned i = tail; i-- > 0;) out += static_cast<char>(0x80U | (code >> 6 * i & 0x3FU));
}

}  // namespace

void TextProtoLexer::fail_expected(std::string_view what) {
  if (peek() == kEnd) {
    scanner_.fail(fmt::format("the file ends where {} should be: it is truncated", what));
  }
  scanner_.fail_expected(what, scanner_.next_word());
}

std::string_view TextProtoLexer::word(std::string_view what) {
  peek();
  const std::string_view rest = scanner_.rest();
  std::size_t length = 0;
  while (length < rest.size() && kInWord[static_cast<unsigned char>(rest[length])]) ++length;
  if (length == 0) fail_expected(what);
  scanner_.advance(length);
  return rest.substr(0, length);
}

// `text` follows the backslash. Returns how much of it the escape takes.
std::size_t TextProtoLexer::append_escape(std::string_view text) {
  constexpr std::string_view kSimple = "abfnrtv\\'\"?";
  constexpr std::string_view kMeaning = "\a\b\f\n\r\t\v\\'\"?";
  if (const std::size_t at = kSimple.find(text[0]); at != std::string_view::npos) {
    string_ += kMeaning[at];
    return 1;
  }
  const bool octal = is_digit(text[0]);
  const std::size_t most = octal            ? 3
                           : text[0] == 'x' ? 2
                           : text[0] == 'u' ? 4
                           : text[0] == 'U' ? 8
                                            : 0;
  const std::string_view digits = text.substr(octal ? 0 : 1, most);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, octal ? 8 : 16);
  if (error != std::errc{} || code > (most > 3 ? 0x10FFFFU : 0xFFU)) {
    scanner_.fail(fmt::format("unknown escape '\\{}' in a string; write a backslash twice",
                              printable(text.substr(0, 1))));
  }
  if (most > 3) {
    append_utf8(string_, code);
  } else {
    string_ += static_cast<char>(code);
  }
  return end - text.data();
}

void TextProtoLexer::append_quoted() {
  const std::string_view rest = scanner_.rest();
  std::size_t at = 1;
  for (;;) {
    const std::size_t begin = at;
    while (at < rest.size() && rest[at] != rest[0] && rest[at] != '\\') ++at;
    string_.append(rest.data() + begin, at - begin);
    if (at < rest.size() && rest[at] == rest[0]) return scanner_.advance(at + 1);
    if (at + 1 >= rest.size())
      scanner_.fail("the string has no closing quote: is the file truncated?");
    at += 1 + append_escape(rest.substr(at + 1));
  }
}

std::string_view TextProtoLexer::string_value() {
  accept(':');
  if (!is_quote(peek())) fail_expected("a string in quotes");
  string_.clear();
  do {
    append_quoted();
  } while (is_quote(peek()));
  return string_;
}

double TextProtoLexer::number_value() {
  accept(':');
  const std::string_view text = word("a number");
  const bool suffixed = text.back() == 'f' || text.back() == 'F';
  if (const auto value = parse_number<double>(text.substr(0, text.size() - (suffixed ? 1 : 0)))) {
    return *value;
  }
  const std::string_view name = text.substr(text[0] == '-' ? 1 : 0);
  if (equals_ignoring_case(name, "nan")) return std::numeric_limits<double>::quiet_NaN();
  if (equals_ignoring_case(name, "inf") || equals_ignoring_case(name, "infinity")) {
    return (text[0] == '-' ? -1 : 1) * std::numeric_limits<double>::infinity();
  }
  scanner_.fail_expected("a number", text);
}

char TextProtoLexer::open_message() {
  accept(':');
  if (accept('{')) return '}';
  if (accept('<')) return '>';
  fail_expected("'{'");
}

bool TextProtoLexer::next_field(char closer, std::string_view& name) {
  int next = peek();
  if (next == ',' || next == ';') {
    scanner_.advance(1);
    next = peek();
  }
  if (next == closer) {
    scanner_.advance(1);
    return false;
  }
  // A field that starts with a digit is most likely the rest of a number with a decimal comma.
  if (!is_letter(static_cast<char>(next)) && next != '_') fail_expected("a field or '}'");
  name = word("a field");
  return true;
}

void TextProtoLexer::skip_value(int depth) {
  if (depth > kMaxDepth) scanner_.fail(fmt::format("nested more than {} deep", kMaxDepth));
  each_value([&] {
    if (is_quote(peek())) {
      string_value();
    } else if (peek() == '{' || peek() == '<') {
      const char closer = open_message();
      for (std::string_view name; next_field(closer, name);) skip_value(depth + 1);
    } else {
      word("a value");
    }
  });
}

}  // namespace wireloom::formats
