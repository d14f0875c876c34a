#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wireloom::chip {

enum class Logic : std::uint8_t { kZero, kOne, kUnknown };

/// How an output follows an input. The values are a set of bits.
enum class Sense : std::uint8_t { kNeither, kPositive, kNegative, kBoth };

/// A Boolean function of a cell's pins. A variable beyond them is the cell's inner state.
struct LogicFunction {
  enum Operator : std::int32_t {
    kFalse = -1,
    kTrue = -2,
    kNot = -3,
    kAnd = -4,
    kOr = -5,
    kXor = -6
  };

  /// With more variables than this left unknown, nothing is found out about a function.
  static constexpr std::size_t kMaxUnknowns = 14;

  std::vector<std::int32_t> postfix;  ///< Variables and operators.

  [[nodiscard]] bool empty() const { return postfix.empty(); }
  [[nodiscard]] bool uses(std::uint32_t pin) const;

  /// Unknown unless the known `pins` decide it. An empty function is unknown.
  [[nodiscard]] Logic value(std::span<const Logic> pins) const;

  /// How it follows `pin` while the known `pins` keep their values.
  [[nodiscard]] Sense sense(std::uint32_t pin, std::span<const Logic> pins) const;
};

}  // namespace wireloom::chip
