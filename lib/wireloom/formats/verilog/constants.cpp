#include "wireloom/formats/verilog/constants.h"

#include <cmath>
#include <utility>

#include "wireloom/base/text.h"

namespace wireloom::formats::verilog {
namespace {

// Any fault gives NaN, which then spreads to the result.
class Evaluator {
 public:
  Evaluator(std::span<const Token> tokens, const Parameters& parameters)
      : rest_(tokens), parameters_(parameters) {}

  double whole() {
    const double value = shift();
    return rest_.empty() ? value : NAN;
  }

 private:
  static double bounded(double value) { return std::abs(value) <= 1e9 ? std::trunc(value) : NAN; }

  bool accept(std::string_view symbols) {
    if (rest_.size() < symbols.size()) return false;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      if (rest_[i].kind != TokenKind::kSymbol || rest_[i].text[0] != symbols[i]) return false;
    }
    rest_ = rest_.subspan(symbols.size());
    return true;
  }

  double shift() {
    for (double value = sum();;) {
      const bool left = accept("<<");
      if (!left && !accept(">>")) return value;
      value = bounded(value * std::exp2(left ? sum() : -sum()));
    }
  }

  double sum() {
    for (double value = product();;) {
      const bool plus = accept("+");
      if (!plus && !accept("-")) return value;
      value = bounded(plus ? value + product() : value - product());
    }
  }

  double product() {
    for (double value = power();;) {
      if (accept("*")) {
        value = bounded(value * power());
      } else if (accept("/")) {
        value = bounded(value / power());
      } else if (accept("%")) {
        value = std::fmod(value, power());
      } else {
        return value;
      }
    }
  }

  double power() {
    double value = operand();
    while (accept("**")) {
      const double exponent = operand();
      value = std::isnan(value + exponent) ? NAN : bounded(std::pow(value, exponent));
    }
    return value;
  }

  double operand() {
    constexpr int kMaxOperands = 1000;
    if (rest_.empty() || ++operands_ > kMaxOperands) return NAN;
    if (accept("-")) return -operand();
    if (accept("+")) return operand();
    if (accept("(")) {
      const double value = shift();
      return accept(")") ? value : NAN;
    }
    Token token = take();
    if (token.text == "$" && !rest_.empty()) token = take();
    if (token.text.ends_with("clog2")) {
      const double value = operand();
      return value >= 0 ? std::ceil(std::log2(std::max(value, 1.0))) : NAN;
    }
    if (token.kind == TokenKind::kNumber && !rest_.empty() && rest_[0].kind == TokenKind::kBased)
      token = take();
    if (token.kind == TokenKind::kNumber || token.kind == TokenKind::kBased)
      return literal(token.text);
    const auto parameter = parameters_.find(token.text);
    return parameter != parameters_.end() ? static_cast<double>(parameter->second) : NAN;
  }

  static double literal(std::string_view text) {
    double value = 0;
    double weight = 1;
    for (const Level level : levels_of(text, 128)) {
      value += level == Level::kUnknown ? NAN : level == Level::kOne ? weight : 0;
      weight *= 2;
    }
    return bounded(value);
  }

  Token take() { return std::exchange(rest_, rest_.subspan(1))[0]; }

  std::span<const Token> rest_;
  const Parameters& parameters_;
  int operands_ = 0;
};

// From the right; unknown if it passes 64 bits.
std::vector<Level> decimal_levels(std::string_view digits, std::size_t width) {
  std::uint64_t value = 0;
  for (const char digit : digits) {
    if (digit == '_' || is_blank(digit)) continue;
    if (!is_digit(digit) || value > (UINT64_MAX - 9) / 10)
      return std::vector(width, Level::kUnknown);
    value = value * 10 + (digit - '0');
  }
  std::vector<Level> levels(width, Level::kZero);
  for (std::size_t bit = 0; bit < std::min<std::size_t>(width, 64); ++bit)
    levels[bit] = (value >> bit & 1U) != 0 ? Level::kOne : Level::kZero;
  return levels;
}

Level level_in_digit(std::size_t digit, int bit) {
  if (digit > 15) return Level::kUnknown;
  return (digit >> bit & 1U) != 0 ? Level::kOne : Level::kZero;
}

}  // namespace

std::vector<Level> levels_of(std::string_view literal, std::size_t width) {
  if (!literal.starts_with('\'')) return decimal_levels(literal, width);
  literal.remove_prefix(literal.size() > 1 && (literal[1] | ' ') == 's' ? 2 : 1);
  const char base = literal.empty() ? 'x' : static_cast<char>(literal[0] | ' ');
  if (base == 'd') return decimal_levels(literal.substr(1), width);
  const int digit_bits = base == 'b' ? 1 : base == 'o' ? 3 : base == 'h' ? 4 : 0;
  if (digit_bits == 0)  // '0 and '1 fill any width.
    return std::vector(width, base == '0'   ? Level::kZero
                              : base == '1' ? Level::kOne
                                            : Level::kUnknown);
  std::vector<Level> levels;
  for (std::size_t at = literal.size(); at-- > 1 && levels.size() < width;) {
    if (literal[at] == '_' || is_blank(literal[at])) continue;
    const std::size_t digit =
        std::string_view("0123456789abcdef").find(static_cast<char>(literal[at] | ' '));
    for (int bit = 0; bit < digit_bits; ++bit) levels.push_back(level_in_digit(digit, bit));
  }
  levels.resize(
      width, levels.empty() || levels.back() == Level::kUnknown ? Level::kUnknown : Level::kZero);
  return levels;
}

std::optional<std::int64_t> evaluate(std::span<const Token> tokens, const Parameters& parameters) {
  const double value = Evaluator(tokens, parameters).whole();
  return std::isnan(value) ? std::nullopt : std::optional(static_cast<std::int64_t>(value));
}

}  // namespace wireloom::formats::verilog
