#include "wireloom/formats/verilog/tokens.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"

namespace wireloom::formats::verilog {
namespace {

constexpr std::int64_t kMaxIndex = 1'000'000'000;

}  // namespace

void Tokens::replay(std::span<const Token> tokens) {
  replay_.push_back(current_);
  replay_.insert(replay_.end(), tokens.rbegin(), tokens.rend());
  take();
}

void Tokens::fail_expected(std::string_view what) const {
  fail(
      fmt::format("expected {}, found {}", what,
                  at_end() ? "the end of the file; is it cut off?" : quote_excerpt(current_.text)));
}

void Tokens::fail_behavioural() const {
  fail(fmt::format("found {}: this is not a gate-level netlist; synthesize it first",
                   quote_excerpt(current_.text)));
}

void Tokens::expect(char symbol) {
  if (!accept(symbol)) fail_expected(fmt::format("'{}'", symbol));
}

std::string_view Tokens::name(std::string_view what) {
  if (!at_name() || at("endmodule")) fail_expected(what);
  return take().text;
}

std::int64_t Tokens::number() {
  if (current_.kind != TokenKind::kNumber) fail_expected("a number");
  std::int64_t value = 0;
  for (const char digit : current_.text) {
    if (digit != '_') value = std::min(value * 10 + (digit - '0'), kMaxIndex + 1);
  }
  take();
  return value;
}

// Brackets of any kind are passed over whole.
std::vector<Token> Tokens::until_any_of(std::string_view symbols) {
  std::vector<Token> tokens;
  for (int open = 0;; tokens.push_back(take())) {
    if (at_end() || at("endmodule")) fail_expected(fmt::format("'{}'", symbols.back()));
    if (current_.kind != TokenKind::kSymbol) continue;
    if (open <= 0 && symbols.find(current_.text[0]) != std::string_view::npos) return tokens;
    open += at('(') || at('[') || at('{') ? 1 : at(')') || at(']') || at('}') ? -1 : 0;
  }
}

std::int32_t Tokens::integer(Module& module) {
  if (current_.kind == TokenKind::kNumber) {
    const Token first = current_;
    const std::int64_t value = number();
    if (value > kMaxIndex) fail(fmt::format("an index passes {}", kMaxIndex));
    if (at(']') || at(':')) return static_cast<std::int32_t>(value);
    replay({&first, 1});
  }
  const std::vector<Token> tokens = until_any_of(";:]");
  const std::optional<std::int64_t> value = evaluate(tokens, parameters_);
  if (!value) {
    std::string text;
    for (const Token& token : tokens) text += token.text;
    fail(
        fmt::format("expected a number or a formula of parameters, found {}", quote_excerpt(text)));
  }
  module.depends_on_parameters |= !evaluate(tokens, {});
  return static_cast<std::int32_t>(*value);
}

void Tokens::read_parameters() {
  do {
    const std::vector<Token> head = until_any_of("=,);");
    if (!accept('=')) continue;
    const std::optional<std::int64_t> value = evaluate(until_any_of(",);"), parameters_);
    if (value && !head.empty()) parameters_.emplace(head.back().text, *value);
  } while (accept(','));
}

std::vector<Token> Tokens::until_closed() {
  std::vector<Token> tokens;
  for (std::size_t open = 1;;) {
    if (at_end()) fail_expected("')'");
    if (at('(')) ++open;
    if (at(')') && --open == 0) break;
    tokens.push_back(take());
  }
  take();
  return tokens;
}

void Tokens::skip_past(std::string_view last) {
  while (last.size() == 1 ? !accept(last[0]) : !accept(last)) {
    if (at_end()) fail_expected(fmt::format("'{}'", last));
    take();
  }
}

Signal& Tokens::declare(Module& module, std::string_view signal_name, const Signal& shape) {
  if (module.bit_count + std::size_t{shape.width()} > kMaxModuleBits)
    fail("the module has too many wires");
  const std::uint32_t id = module.signal_names.intern(signal_name);
  if (id == module.signals.size()) {
    module.signals.push_back({module.bit_count, shape.left, shape.right, shape.bus});
    module.bit_count += shape.width();
  }
  return module.signals[id];
}

void Tokens::check_room(const Module& module, std::size_t begin, std::int64_t more) const {
  if (static_cast<std::int64_t>(module.bits.size() - begin) + more > kMaxWidth) {
    fail(fmt::format("the expression is wider than {} bits", kMaxWidth));
  }
  if (module.bits.size() + more > kMaxModuleBits) fail("the module has too many connections");
}

Expression Tokens::whole(Module& module, const Signal& signal) {
  const auto begin = static_cast<std::uint32_t>(module.bits.size());
  check_room(module, begin, signal.width());
  for (std::uint32_t i = 0; i < signal.width(); ++i) module.bits.push_back(signal.first + i);
  return {begin, begin + signal.width()};
}

void Tokens::reference(Module& module) {
  const std::string_view signal_name = name("a wire");
  const Signal signal = declare(module, signal_name, {});
  if (!accept('[')) {
    whole(module, signal);
    return;
  }
  const std::int32_t from = integer(module);
  const std::int32_t to = accept(':') ? integer(module) : from;
  expect(']');
  const auto position = [&](std::int32_t index) {
    const std::int64_t step =
        signal.left <= signal.right ? index - signal.left : signal.left - index;
    if (step < 0 || step >= signal.width()) {
      fail(fmt::format("{} has no bit {}", quote_excerpt(signal_name), index));
    }
    return static_cast<Bit>(signal.first + step);
  };
  const Bit first = position(from);
  const Bit last = position(to);
  if (last < first)
    fail(fmt::format("the slice of {} runs against its declaration", quote_excerpt(signal_name)));
  check_room(module, module.bits.size(), last - first + 1);
  for (Bit bit = first; bit <= last; ++bit) module.bits.push_back(bit);
}

// A constant, or inside braces the count of a repetition with what it repeats.
bool Tokens::constant(Module& module, int depth) {
  const std::size_t begin = module.bits.size();
  const bool counted = current_.kind == TokenKind::kNumber;
  std::string_view literal = current_.text;
  const std::int64_t count = counted ? number() : 0;
  if (counted && depth > 0 && at('{')) {
    term(module, depth + 1);
    const std::size_t width = module.bits.size() - begin;
    check_room(module, begin, static_cast<std::int64_t>(width) * (count - 1));
    module.bits.resize(begin + width * count);
    for (std::size_t i = begin + width; i < module.bits.size(); ++i)
      module.bits[i] = module.bits[i - width];
    return true;
  }
  const bool based = current_.kind == TokenKind::kBased;
  if (based) literal = take().text;
  constexpr std::int64_t kUnsizedWidth = 32;
  const std::int64_t width = counted && based ? count : kUnsizedWidth;
  check_room(module, begin, width);
  const std::vector<Level> levels = levels_of(literal, width);
  std::transform(levels.rbegin(), levels.rend(), std::back_inserter(module.bits), constant_bit);
  return counted && based;
}

// Returns whether the term has a width of its own.
bool Tokens::term(Module& module, int depth) {
  if (depth > kMaxExpressionDepth)
    fail(fmt::format("braces nest deeper than {}", kMaxExpressionDepth));
  const auto at_operator = [&] {
    return current_.kind == TokenKind::kSymbol &&
           std::string_view("~!&|^+-*/%<>?").find(current_.text[0]) != std::string_view::npos;
  };
  const std::size_t begin = module.bits.size();
  bool sized = true;
  if (at_name()) {
    reference(module);
  } else if (current_.kind == TokenKind::kNumber || current_.kind == TokenKind::kBased) {
    sized = constant(module, depth);
  } else if (accept('{')) {
    do {
      term(module, depth + 1);
      check_room(module, begin, 0);
    } while (accept(','));
    expect('}');
  } else if (accept('(')) {
    sized = term(module, depth + 1);
    expect(')');
  } else if (!at_operator()) {
    fail_expected("a wire, a constant or '{'");
  }
  if (at_operator()) fail_behavioural();
  return sized;
}

Expression Tokens::expression(Module& module) {
  const auto begin = static_cast<std::uint32_t>(module.bits.size());
  const bool sized = term(module, 0);
  return {begin, static_cast<std::uint32_t>(module.bits.size()), sized};
}

}  // namespace wireloom::formats::verilog
