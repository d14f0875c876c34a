#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/formats/verilog/constants.h"
#include "wireloom/formats/verilog/lexer.h"

// Structural Verilog as parsed, before its hierarchy is flattened.

namespace wireloom::formats::verilog {

/// One wire of a module, numbered from 0, or a constant.
using Bit = std::uint32_t;
constexpr Bit kFirstConstant = UINT32_MAX - 3;

constexpr Bit constant_bit(Level level) { return kFirstConstant + static_cast<Bit>(level); }
constexpr bool is_constant(Bit bit) { return bit >= kFirstConstant; }

constexpr std::int64_t kMaxWidth = 1 << 20;         ///< Of a bus or an expression.
constexpr std::int64_t kMaxArrayMembers = 1 << 20;  ///< Of all arrays of instances together.
constexpr int kMaxExpressionDepth = 100;
constexpr std::size_t kMaxModuleBits = 1'000'000'000;

/// A wire or a bus. Its bits are numbered from the left.
struct Signal {
  Bit first = 0;
  std::int32_t left = 0;
  std::int32_t right = 0;
  bool bus = false;
  std::optional<Use> supply = {};
  std::optional<Direction> direction = {};

  [[nodiscard]] std::uint32_t width() const { return std::abs(left - right) + 1; }
  [[nodiscard]] std::int32_t index_of(Bit bit) const {
    const auto step = static_cast<std::int32_t>(bit - first);
    return left <= right ? left + step : left - step;
  }
};

/// The bits of an expression from left to right, as a range of Module::bits.
struct Expression {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool sized = true;  ///< False for a constant that takes any width.
};

struct Binding {
  static constexpr std::uint32_t kByPosition = UINT32_MAX;

  std::uint32_t port;  ///< Into Modules::port_names.
  Expression value;
};

struct ModuleInstance {
  std::uint32_t type;  ///< Into Modules::names.
  std::uint32_t first_binding;
  std::uint32_t end_binding;
  std::int64_t line;
  std::uint32_t array_size = 1;      ///< The members of an array share their bindings.
  std::uint32_t array_position = 0;  ///< From the left.
  bool sets_parameters = false;
};

struct Module {
  bool defined = false;
  bool is_black_box = false;
  bool depends_on_parameters = false;  ///< Its ranges are those of their defaults.
  bool has_defparam = false;
  Location where;

  /// What stopped the parser. It only counts if the module is used: a library's simulation models
  /// may hold any behaviour.
  std::optional<InputError> fault;

  NameTable signal_names;
  std::vector<Signal> signals;
  Bit bit_count = 0;
  std::vector<Bit> bits;

  std::vector<Binding> ports;  ///< In the header's order.
  NameTable instance_names;
  std::vector<ModuleInstance> instances;
  std::vector<Binding> bindings;
  std::vector<std::pair<Expression, Expression>> assigns;

  [[nodiscard]] std::span<const Bit> operator[](Expression expression) const {
    return {bits.data() + expression.begin, bits.data() + expression.end};
  }
  [[nodiscard]] std::uint32_t signal_of(Bit bit) const {
    const auto after =
        std::upper_bound(signals.begin(), signals.end(), bit,
                         [](Bit b, const Signal& signal) { return b < signal.first; });
    return after - signals.begin() - 1;
  }
};

/// Everything that is defined or instantiated, by name.
struct Modules {
  NameTable names;
  std::deque<Module> all;
  NameTable port_names;
  std::int64_t array_members = 0;

  std::uint32_t named(std::string_view name) {
    const std::uint32_t id = names.intern(name);
    if (id == all.size()) all.emplace_back();
    return id;
  }
};

void parse_modules(Lexer& lexer, Modules& modules);

}  // namespace wireloom::formats::verilog
