#include "wireloom/formats/verilog/lexer.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "wireloom/base/text.h"

namespace wireloom::formats::verilog {
namespace {

constexpr std::array<bool, 256> kInName = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c) {
    table[c] =
        is_letter(static_cast<char>(c)) || is_digit(static_cast<char>(c)) || c == '_' || c == '$';
  }
  return table;
}();

const char* end_of_name(const char* at) {
  while (kInName[static_cast<unsigned char>(*at)]) ++at;
  return at;
}

bool ends_line(const char* at) { return *at == '\n' || (*at == '\r' && at[1] != '\n'); }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

Lexer::Lexer(InputFile file, Defines& defines, const FileOpener& open)
    : defines_(defines), open_(open) {
  push(std::move(file));
  outer_.clear();
}

void Lexer::push(std::string text, std::size_t file, std::int64_t line) {
  if (outer_.size() >= kMaxNesting)
    fail("a `define or an `include nests too deeply; does it name itself?");
  if (texts_.size() >= kMaxExpansions)
    fail(fmt::format("more than {} uses of `define", kMaxExpansions));
  outer_.push_back(source_);
  const std::string& kept = texts_.emplace_back(std::move(text));
  source_ = {kept.data(), kept.data() + kept.size(), file, line};
}

void Lexer::push(InputFile file) {
  files_.push_back(file.name());
  push(file.read_all(), files_.size() - 1, 1);
}

void Lexer::skip_until(std::string_view closer, std::string_view what) {
  const std::string_view rest(source_.at + 2, source_.end);
  const std::size_t found = rest.find(closer);
  if (found == std::string_view::npos) fail(fmt::format("this {} never ends", what));
  for (; source_.at != rest.data() + found + closer.size(); ++source_.at)
    source_.line += ends_line(source_.at) ? 1 : 0;
}

void Lexer::skip_space() {
  const char*& at = source_.at;
  black_box_mark_ = false;
  for (;;) {
    for (; is_blank(*at); ++at) source_.line += ends_line(at) ? 1 : 0;
    if (*at == '/' && at[1] == '/') {
      while (at != source_.end && !ends_line(at)) ++at;
    } else if (*at == '/' && at[1] == '*') {
      skip_until("*/", "comment");
    } else if (*at == '(' && at[1] == '*' && at[2] != ')') {
      const char* const begin = at;
      skip_until("*)", "attribute");
      const std::string_view attribute(begin, at);
      black_box_mark_ |= attribute.find("blackbox") != std::string_view::npos ||
                         attribute.find("black_box") != std::string_view::npos;
    } else if (at == source_.end && !outer_.empty()) {
      source_ = outer_.back();
      outer_.pop_back();
    } else {
      return;
    }
  }
}

Token Lexer::string_token() {
  const char*& at = source_.at;
  const char* const begin = at;
  for (; at != source_.end && *at != '"' && *at != '\n'; ++at) {
    if (*at == '\\' && at + 1 != source_.end) ++at;
  }
  const std::string_view text(begin, at);
  if (*at == '"') ++at;
  return {TokenKind::kString, text};
}

Token Lexer::raw_token() {
  skip_space();
  const char*& at = source_.at;
  if (at == source_.end) return {};
  const char* const begin = at++;
  if (is_digit(*begin)) {
    while (is_digit(*at) || *at == '_') ++at;
    return {TokenKind::kNumber, {begin, at}};
  }
  if (kInName[static_cast<unsigned char>(*begin)])
    return {TokenKind::kName, {begin, at = end_of_name(at)}};
  if (*begin == '\\' && at != source_.end && !is_blank(*at)) {
    while (at != source_.end && !is_blank(*at)) ++at;
    return {TokenKind::kEscaped, {begin + 1, at}};
  }
  if (*begin == '"') return string_token();
  if (*begin != '\'') return {TokenKind::kSymbol, {begin, at}};
  if (*at == 's' || *at == 'S') ++at;
  if (*at != 0 && std::string_view("bodhBODH").find(*at) != std::string_view::npos) {
    for (++at; *at == ' ' || *at == '\t';) ++at;
  }
  while (*(at = end_of_name(at)) == '?') ++at;
  return {TokenKind::kBased, {begin, at}};
}

Token Lexer::next() {
  for (;;) {
    const Token token = raw_token();
    if (token.kind == TokenKind::kSymbol && token.text[0] == '`') {
      directive(directive_name());
    } else if (token.kind == TokenKind::kEnd && !branches_.empty()) {
      branches_.clear();
      fail("an `ifdef has no `endif");
    } else if (active()) {
      return token;
    }
  }
}

std::string_view Lexer::directive_name() {
  const char*& at = source_.at;
  while (*at == ' ' || *at == '\t') ++at;
  const char* const begin = at;
  at = end_of_name(at);
  if (at == begin) fail("expected a name in a compiler directive");
  return {begin, at};
}

std::string Lexer::rest_of_line() {
  std::string text;
  for (const char*& at = source_.at; at != source_.end && !(at[0] == '/' && at[1] == '/'); ++at) {
    if (!ends_line(at)) {
      if (*at != '\r') text += *at;
      continue;
    }
    if (!text.ends_with('\\')) break;
    text.back() = ' ';
    ++source_.line;
  }
  return text;
}

bool Lexer::conditional(std::string_view name) {
  if (name == "ifdef" || name == "ifndef") {
    const bool holds = defines_.contains(directive_name()) == (name == "ifdef");
    branches_.push_back(!active() ? Branch::kDone : holds ? Branch::kTaken : Branch::kSeeking);
    return true;
  }
  if (!is_one_of(name, {"elsif", "else", "endif"})) return false;
  if (branches_.empty()) fail(fmt::format("`{} without `ifdef", name));
  const bool holds = name != "elsif" || defines_.contains(directive_name());
  Branch& branch = branches_.back();
  branch = branch != Branch::kSeeking ? Branch::kDone : holds ? Branch::kTaken : Branch::kSeeking;
  if (name == "endif") branches_.pop_back();
  return true;
}

void Lexer::include() {
  const Token name = raw_token();
  if (name.kind != TokenKind::kString) fail("expected a file's name in quotes after `include");
  const std::filesystem::path beside =
      std::filesystem::path(files_[source_.file]).parent_path() / name.text;
  std::error_code ignored;
  try {
    push(
        open_(std::filesystem::exists(beside, ignored) ? beside.string() : std::string(name.text)));
  } catch (const UsageError& error) {
    fail(error.what());
  }
}

void Lexer::directive(std::string_view name) {
  constexpr double kMaxExpandedBytes = 1 << 30;
  if (conditional(name) || !active()) return;
  if (name == "define") {
    const std::string defined(directive_name());
    defines_[defined] = rest_of_line();
  } else if (name == "undef") {
    defines_.erase(std::string(directive_name()));
  } else if (name == "include") {
    include();
  } else if (const auto found = defines_.find(name); found != defines_.end()) {
    expanded_bytes_ += found->second.size();
    if (expanded_bytes_ > kMaxExpandedBytes) fail("the uses of `define expand to more than 1 GiB");
    push(found->second, source_.file, source_.line);
  } else if (is_one_of(name, {"timescale", "default_nettype", "unconnected_drive", "line", "pragma",
                              "begin_keywords", "uselib"})) {
    rest_of_line();
  } else if (!name.starts_with("delay_mode_") && !name.ends_with("faults") &&
             !is_one_of(name, {"celldefine", "endcelldefine", "resetall", "nounconnected_drive",
                               "end_keywords"})) {
    fail(fmt::format("`{} is not defined; see --define", name));
  }
}

}  // namespace wireloom::formats::verilog
