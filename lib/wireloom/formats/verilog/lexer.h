#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/formats/chip_names.h"

namespace wireloom::formats::verilog {

enum class TokenKind : std::uint8_t {
  kEnd,
  kName,     ///< May be a keyword.
  kEscaped,  ///< A name, without its backslash.
  kNumber,   ///< Decimal digits.
  kBased,    ///< From the quote on: 'hFF.
  kString,
  kSymbol,  ///< One character.
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string_view text;
};

/// Each `define and its text. They last from file to file.
using Defines = std::map<std::string, std::string, std::less<>>;

/// The tokens of one file after preprocessing. Their text lasts as long as the lexer.
class Lexer {
 public:
  static constexpr std::size_t kMaxNesting = 64;  ///< Of `include and of macros.
  static constexpr std::size_t kMaxExpansions = 10'000'000;

  Lexer(InputFile file, Defines& defines, const FileOpener& open);

  Token next();

  /// Whether an attribute that marks a black box stands just before the last token.
  [[nodiscard]] bool follows_black_box_mark() const { return black_box_mark_; }

  /// Of the last token.
  [[nodiscard]] Location location() const { return {files_[source_.file], source_.line}; }
  [[nodiscard]] std::int64_t line() const { return source_.line; }
  [[noreturn]] void fail(std::string_view message) const { throw InputError(location(), message); }

 private:
  struct Source {
    const char* at = nullptr;  // Into a string, so a 0 follows the end.
    const char* end = nullptr;
    std::size_t file = 0;
    std::int64_t line = 1;
  };

  void push(std::string text, std::size_t file, std::int64_t line);
  void push(InputFile file);
  void skip_space();
  void skip_until(std::string_view closer, std::string_view what);
  Token raw_token();
  Token string_token();
  std::string_view directive_name();
  std::string rest_of_line();
  void directive(std::string_view name);
  bool conditional(std::string_view name);
  void include();
  [[nodiscard]] bool active() const {
    return branches_.empty() || branches_.back() == Branch::kTaken;
  }

  enum class Branch : std::uint8_t { kTaken, kSeeking, kDone };

  Defines& defines_;
  const FileOpener& open_;
  std::deque<std::string> texts_;
  std::vector<std::string> files_;
  Source source_;
  std::vector<Source> outer_;
  std::vector<Branch> branches_;
  double expanded_bytes_ = 0;
  bool black_box_mark_ = false;
};

}  // namespace wireloom::formats::verilog
