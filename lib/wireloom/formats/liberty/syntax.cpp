#include "wireloom/formats/liberty/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

constexpr std::array<std::string_view, 20> kTimingGroups = {"timing",
                                                            "cell_rise",
                                                            "cell_fall",
                                                            "rise_transition",
                                                            "fall_transition",
                                                            "rise_constraint",
                                                            "fall_constraint",
                                                            "pin",
                                                            "bus",
                                                            "bundle",
                                                            "cell",
                                                            "ff",
                                                            "ff_bank",
                                                            "latch",
                                                            "latch_bank",
                                                            "lu_table_template",
                                                            "type",
                                                            "library",
                                                            "rise_propagation",
                                                            "fall_propagation"};

constexpr bool separates_words(char c) { return is_blank(c) || c == ',' || c == '\\'; }

template <typename Visit>
void for_each_word(std::string_view list, const Visit& visit) {
  for (std::size_t at = 0; at < list.size(); ++at) {
    const std::size_t start = at;
    while (at < list.size() && !separates_words(list[at])) ++at;
    if (at > start) visit(list.substr(start, at - start));
  }
}

// The text ends in a zero, so one may always look a character ahead.
class LibertyParser {
 public:
  LibertyParser(const LibertyText& source, const std::string& text)
      : source_(source), at_(text.data()), end_(at_ + text.size()) {}

  std::vector<LibertyStatement> parse() {
    std::vector<LibertyStatement> statements;
    while (skip_separators(), at_ < end_) add_statement(statements, 0);
    return statements;
  }

 private:
  static constexpr int kMaxDepth = 50;

  [[noreturn]] void expected(std::string_view what) const {
    const std::string_view rest(at_, end_ - at_);
    source_.fail(
        rest, at_ == end_ ? fmt::format("expected {}, but the file ends; is it cut off?", what)
                          : fmt::format("expected {}, found {}", what,
                                        quote_excerpt(rest.substr(0, rest.find_first_of("\r\n")))));
  }

  [[nodiscard]] bool at_comment() const { return *at_ == '/' && (at_[1] == '*' || at_[1] == '/'); }

  void skip_comment() {
    const std::string_view rest(at_, end_ - at_);
    const bool block = rest[1] == '*';
    const std::size_t close = block ? rest.find("*/", 2) : rest.find_first_of("\r\n");
    if (close == std::string_view::npos && block) source_.fail(rest, "this comment never ends");
    at_ += std::min(close, rest.size()) + (block ? 2 : 0);
  }

  void skip_blanks() {
    for (;;) {
      while (is_blank(*at_) || (*at_ == '\\' && is_blank(at_[1]))) ++at_;
      if (!at_comment()) return;
      skip_comment();
    }
  }

  void skip_separators() {
    while (skip_blanks(), *at_ == ';') ++at_;
  }

  std::string_view quoted() {
    const char* const start = ++at_;
    do {
      const auto* quote = static_cast<const char*>(std::memchr(at_, '"', end_ - at_));
      if (quote == nullptr) source_.fail({start, end_}, "this string never ends");
      at_ = quote + 1;
    } while (at_[-2] == '\\' && at_[-3] != '\\');
    return {start, at_ - 1};
  }

  // Up to a comment, the end of the line or one of `stops`, without the blanks before that.
  std::string_view bare(std::string_view stops) {
    const char* const start = at_;
    while (at_ < end_ && *at_ != '\n' && *at_ != '\r' && !at_comment() &&
           std::ranges::find(stops, *at_) == stops.end())
      ++at_;
    const char* last = at_;
    while (last > start && (is_blank(last[-1]) || last[-1] == '\\')) --last;
    return {start, last};
  }

  void read_arguments(LibertyStatement& statement) {
    for (++at_; skip_blanks(), *at_ != ')';) {
      if (*at_ == ',') {
        ++at_;
        continue;
      }
      const char* const start = at_;
      statement.values.push_back(*at_ == '"' ? quoted() : bare(",)\"{};"));
      if (at_ == start) expected("')'");
    }
    ++at_;
  }

  [[noreturn]] void fail_unclosed(std::string_view group) const {
    source_.fail(group, fmt::format("the file ends inside this {} group; is it cut off?",
                                    quote_excerpt(group)));
  }

  void skip_group(std::string_view name) {
    for (std::size_t depth = 1; depth > 0;) {
      at_ += std::strcspn(at_, "{}\"/");
      if (at_ == end_) fail_unclosed(name);
      if (*at_ == '"') {
        quoted();
      } else if (at_comment()) {
        skip_comment();
      } else {
        if (*at_ == '{') ++depth;
        if (*at_++ == '}') --depth;
      }
    }
  }

  void add_statement(std::vector<LibertyStatement>& statements, int depth) {
    const char* const start = at_;
    while (is_letter(*at_) || is_digit(*at_) || *at_ == '_' || *at_ == '.') ++at_;
    if (at_ == start) expected("the name of an attribute or a group");
    LibertyStatement statement{{start, at_}};
    skip_blanks();
    if (*at_ == ':' || *at_ == '=') {
      ++at_;
      skip_blanks();
      statement.values.push_back(*at_ == '"' ? quoted() : bare(";}"));
      return statements.push_back(std::move(statement));
    }
    if (*at_ != '(') expected(fmt::format("':' or '(' after {}", quote_excerpt(statement.name)));
    read_arguments(statement);
    skip_blanks();
    if (*at_ == '{') {
      ++at_;
      if (std::ranges::find(kTimingGroups, statement.name) == kTimingGroups.end())
        return skip_group(statement.name);
      if (depth == kMaxDepth) source_.fail(statement.name, "groups are nested too deeply");
      statement.is_group = true;
      while (skip_separators(), *at_ != '}') {
        if (at_ == end_) fail_unclosed(statement.name);
        add_statement(statement.body, depth + 1);
      }
      ++at_;
    } else if (statement.name == "include_file") {
      source_.fail(statement.name, "include_file is not supported; put its text in its place");
    }
    statements.push_back(std::move(statement));
  }

  const LibertyText& source_;
  const char* at_;
  const char* end_;
};

}  // namespace

const LibertyStatement* LibertyStatement::find(std::string_view wanted) const {
  const auto found = std::ranges::find(body.rbegin(), body.rend(), wanted, &LibertyStatement::name);
  return found == body.rend() ? nullptr : &*found;
}

std::string_view LibertyStatement::text(std::string_view wanted) const {
  const LibertyStatement* found = find(wanted);
  return found != nullptr ? trim(found->value()) : name.substr(0, 0);
}

LibertyText::LibertyText(InputFile file) : name_(file.name()), text_(file.read_all()) {
  statements_ = LibertyParser(*this, text_).parse();
}

Location LibertyText::where(std::string_view part) const {
  const std::string_view before = std::string_view(text_).substr(0, part.data() - text_.data());
  const char line_end = text_.find('\n') == std::string::npos ? '\r' : '\n';
  return {name_, 1 + std::ranges::count(before, line_end)};
}

void LibertyText::fail(std::string_view part, std::string_view message) const {
  throw InputError(where(part), message);
}

double LibertyText::number(std::string_view word) const {
  constexpr double kLargest = 1e30;  // Libraries write such a number for "no limit".
  const std::optional<double> value = parse_number<double>(trim(word));
  if (!value) fail(word, "expected a number, found " + quote_excerpt(word));
  return std::clamp(*value, -kLargest, kLargest);
}

std::optional<double> LibertyText::number(const LibertyStatement& group,
                                          std::string_view attribute) const {
  const LibertyStatement* found = group.find(attribute);
  return found != nullptr ? std::optional(number(found->value())) : std::nullopt;
}

std::vector<float> LibertyText::numbers(const LibertyStatement& statement) const {
  std::vector<float> result;
  for (const std::string_view list : statement.values)
    for_each_word(list, [&](std::string_view word) { result.push_back(number(word)); });
  return result;
}

std::vector<std::string_view> liberty_words(std::string_view list) {
  std::vector<std::string_view> words;
  for_each_word(list, [&](std::string_view word) { words.push_back(word); });
  return words;
}

}  // namespace wireloom::formats
