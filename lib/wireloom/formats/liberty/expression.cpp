#include "wireloom/formats/liberty/expression.h"

#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

using chip::LogicFunction;

// Inversion binds first, then XOR, then AND, which a blank also means, then OR.
struct ExpressionParser {
  static constexpr int kMaxDepth = 200;
  static constexpr std::string_view kOperators = "!'^&*|+()";

  const LibertyText& source;
  std::string_view whole;
  const std::function<std::uint32_t(std::string_view)>& variable;
  std::string_view rest = whole;
  LogicFunction function = {};

  [[noreturn]] void fail() const {
    source.fail(whole, "expected a Boolean expression, found " + quote_excerpt(whole));
  }

  static bool is_space(char c) { return is_blank(c) || c == '\\' || c == '"'; }

  bool sees(std::string_view choices) {
    while (!rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
    return !rest.empty() && choices.find(rest[0]) != std::string_view::npos;
  }

  bool takes(std::string_view choices) {
    if (!sees(choices)) return false;
    rest.remove_prefix(1);
    return true;
  }

  void name() {
    std::size_t length = 0;
    while (length < rest.size() && !is_space(rest[length]) &&
           kOperators.find(rest[length]) == std::string_view::npos)
      ++length;
    if (length == 0) fail();
    const std::string_view word = rest.substr(0, length);
    rest.remove_prefix(length);
    if (word == "0" || word == "1") {
      function.postfix.push_back(word == "1" ? LogicFunction::kTrue : LogicFunction::kFalse);
    } else {
      function.postfix.push_back(static_cast<std::int32_t>(variable(word)));
    }
  }

  void operand(int depth) {
    if (depth > kMaxDepth) fail();
    if (takes("!")) {
      operand(depth + 1);
      return function.postfix.push_back(LogicFunction::kNot);
    }
    if (takes("(")) {
      sum(depth + 1);
      if (!takes(")")) fail();
    } else {
      name();
    }
    while (takes("'")) function.postfix.push_back(LogicFunction::kNot);
  }

  void parity(int depth) {
    for (operand(depth); takes("^"); function.postfix.push_back(LogicFunction::kXor))
      operand(depth);
  }

  void product(int depth) {
    for (parity(depth); !sees("|+)") && !rest.empty();
         function.postfix.push_back(LogicFunction::kAnd)) {
      if (takes("&*")) takes("&");
      parity(depth);
    }
  }

  void sum(int depth) {
    for (product(depth); takes("|+"); function.postfix.push_back(LogicFunction::kOr)) {
      takes("|");
      product(depth);
    }
  }
};

}  // namespace

LogicFunction parse_liberty_expression(
    const LibertyText& source, std::string_view expression,
    const std::function<std::uint32_t(std::string_view)>& variable) {
  if (expression.empty()) return {};
  ExpressionParser parser{source, expression, variable};
  parser.sum(0);
  if (!parser.rest.empty()) parser.fail();
  return std::move(parser.function);
}

}  // namespace wireloom::formats
