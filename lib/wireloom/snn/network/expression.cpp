#include "wireloom/snn/network/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "wireloom/base/error.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"
#include "wireloom/snn/network/document.h"

namespace wireloom::snn {
namespace {

struct Function {
  std::string_view name;
  int arguments;
  double (*apply)(double, double);
};

constexpr std::array<Function, 9> kFunctions = {{
    {"abs", 1, [](double x, double) { return std::abs(x); }},
    {"exp", 1, [](double x, double) { return std::exp(x); }},
    {"floor", 1, [](double x, double) { return std::floor(x); }},
    {"ln", 1, [](double x, double) { return std::log(x); }},
    {"max", 2, [](double x, double y) { return std::max(x, y); }},
    {"min", 2, [](double x, double y) { return std::min(x, y); }},
    {"mod", 2, [](double x, double y) { return x - y * std::floor(x / y); }},
    {"round", 1, [](double x, double) { return std::round(x); }},
    {"sqrt", 1, [](double x, double) { return std::sqrt(x); }},
}};

void require_value(const Variable& variable) {
  if (variable.number || variable.text) return;
  throw UsageError(fmt::format("the variable {} needs a value: give --set {}=...",
                               quote_excerpt(variable.name), printable(variable.name)));
}

class Evaluator {
 public:
  Evaluator(const Scope& scope, std::string_view text) : scope_(scope), text_(text), rest_(text) {}

  double run() {
    const double value = sum();
    if (!trim(rest_).empty()) fail();
    return finite(value);
  }

 private:
  static constexpr int kMaxDepth = 100;

  [[noreturn]] void fail() const {
    throw UsageError("expected a number or a formula, found " + quote_excerpt(text_));
  }

  [[nodiscard]] double finite(double value) const {
    if (!std::isfinite(value)) throw UsageError(quote_excerpt(text_) + " is not a finite number");
    return value;
  }

  bool take(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail();
  }

  double sum() {
    double value = product();
    while (true) {
      const bool adds = take('+');
      if (!adds && !take('-')) return finite(value);
      value += adds ? product() : -product();
    }
  }

  double product() {
    double value = factor();
    while (true) {
      const bool multiplies = take('*');
      if (!multiplies && !take('/')) return value;
      value = multiplies ? value * factor() : value / factor();
    }
  }

  double factor() {
    if (++depth_ > kMaxDepth) fail();
    double value = 0;
    if (take('-')) {
      value = -factor();
    } else if (take('(')) {
      value = sum();
      expect(')');
    } else {
      value = !rest_.empty() && (is_letter(rest_[0]) || rest_[0] == '_') ? named() : literal();
    }
    --depth_;
    return value;
  }

  double literal() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  double named() {
    const auto in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
    rest_.remove_prefix(name.size());
    if (take('(')) return call(name);
    const Variable* variable = scope_.find(name);
    if (variable == nullptr) {
      if (scope_.variables.empty()) fail();
      std::vector<std::string> names(scope_.variables.size());
      std::ranges::transform(scope_.variables, names.begin(), &Variable::name);
      throw UsageError(unknown_word("variable", name, names));
    }
    require_value(*variable);
    if (variable->number) return *variable->number;
    throw UsageError(fmt::format("in {}: {}", quote_excerpt(name), variable->fault));
  }

  double call(std::string_view name) {
    const auto* function = std::ranges::find(kFunctions, name, &Function::name);
    if (function == kFunctions.end()) {
      std::vector<std::string> names(kFunctions.size());
      std::ranges::transform(kFunctions, names.begin(), &Function::name);
      throw UsageError(unknown_word("function", name, names));
    }
    const double first = sum();
    if (function->arguments == 2) expect(',');
    const double second = function->arguments == 2 ? sum() : 0;
    expect(')');
    return function->apply(first, second);
  }

  const Scope& scope_;
  std::string_view text_;
  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

const Variable* Scope::find(std::string_view name) const {
  const auto found = std::ranges::find(variables.rbegin(), variables.rend(), name, &Variable::name);
  return found == variables.rend() ? nullptr : &*found;
}

double Scope::evaluate(std::string_view expression) const {
  return Evaluator(*this, expression).run();
}

std::string Scope::interpolate(std::string_view text) const {
  std::string result;
  while (!variables.empty()) {
    const std::size_t open = text.find('{');
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    const Variable* variable = find(inside);
    result += text.substr(0, open);
    result +=
        variable != nullptr && variable->text ? *variable->text : format_decimal(evaluate(inside));
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

}  // namespace wireloom::snn
