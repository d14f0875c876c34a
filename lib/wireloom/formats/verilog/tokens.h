#pragma once

#include <utility>

#include "wireloom/formats/verilog/modules.h"

namespace wireloom::formats::verilog {

/// The current token, and the grammar of expressions over a module's signals.
class Tokens {
 public:
  explicit Tokens(Lexer& lexer) : lexer_(lexer), current_(lexer.next()) {}

  [[nodiscard]] const Token& current() const { return current_; }
  Token take() {
    if (replay_.empty()) return std::exchange(current_, lexer_.next());
    const Token token = std::exchange(current_, replay_.back());
    replay_.pop_back();
    return token;
  }

  /// Makes `tokens` come next.
  void replay(std::span<const Token> tokens);

  [[nodiscard]] bool at(char symbol) const {
    return current_.kind == TokenKind::kSymbol && current_.text[0] == symbol;
  }
  [[nodiscard]] bool at(std::string_view keyword) const {
    return current_.kind == TokenKind::kName && current_.text == keyword;
  }
  [[nodiscard]] bool at_any(std::initializer_list<std::string_view> keywords) const {
    return std::any_of(keywords.begin(), keywords.end(), [&](auto word) { return at(word); });
  }
  [[nodiscard]] bool at_name() const {
    return current_.kind == TokenKind::kName || current_.kind == TokenKind::kEscaped;
  }
  [[nodiscard]] bool at_end() const { return current_.kind == TokenKind::kEnd; }

  template <typename What>
  bool accept(What what) {
    if (!at(what)) return false;
    take();
    return true;
  }
  void expect(char symbol);
  std::string_view name(std::string_view what);

  /// A bound of a range, which may depend on the module's parameters.
  std::int32_t integer(Module& module);

  /// Reads "NAME = VALUE, ..." up to the next ";" or ")", and keeps the whole numbers.
  void read_parameters();
  void forget_parameters() { parameters_.clear(); }

  /// The tokens up to the ")" that closes a "(" already taken. Takes that too.
  std::vector<Token> until_closed();
  void skip_past(std::string_view last);

  /// Adds the bits to the module's. A name not yet declared becomes a wire.
  Expression expression(Module& module);

  /// Finds the signal, or adds it with the range of `shape`.
  Signal& declare(Module& module, std::string_view signal_name, const Signal& shape);

  /// Adds the signal's bits to the module's.
  Expression whole(Module& module, const Signal& signal);

  [[nodiscard]] const Lexer& lexer() const { return lexer_; }
  [[noreturn]] void fail(std::string_view message) const { lexer_.fail(message); }
  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] void fail_behavioural() const;

 private:
  std::int64_t number();
  std::vector<Token> until_any_of(std::string_view symbols);
  void check_room(const Module& module, std::size_t begin, std::int64_t more) const;
  bool term(Module& module, int depth);
  bool constant(Module& module, int depth);
  void reference(Module& module);

  Lexer& lexer_;
  Token current_;
  Parameters parameters_;
  std::vector<Token> replay_;  // Backwards.
};

}  // namespace wireloom::formats::verilog
