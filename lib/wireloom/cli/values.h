#pragma once

#include <fmt/format.h>

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/base/json.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::cli {

/// The numbers that a flag accepts, both ends included.
struct Range {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
};

constexpr Range kNotNegative{0};
constexpr Range kPositive{std::numeric_limits<double>::min()};

/// "a whole number from 1 up to 9", for errors.
std::string describe_number(bool whole, Range range);

/// A flag's value as a number or a string. Throws a UsageError that Command completes with the
/// flag's name.
template <typename Value>
Value parse_value(std::string_view text, Range range = {}) {
  if constexpr (std::is_arithmetic_v<Value>) {
    const std::optional<Value> value = parse_number<Value>(trim(text));
    if (!value || static_cast<double>(*value) < range.min ||
        static_cast<double>(*value) > range.max) {
      throw UsageError(fmt::format("expected {}, found {}",
                                   describe_number(std::is_integral_v<Value>, range),
                                   quote_excerpt(text)));
    }
    return *value;
  } else {
    return Value(text);
  }
}

/// Comma-separated values: exactly `count`, or any number if that is 0.
template <typename Value>
std::vector<Value> parse_list(std::string_view text, std::size_t count, Range range = {}) {
  const std::vector<std::string_view> items = split(text, ',');
  if (count != 0 && items.size() != count) {
    throw UsageError(fmt::format("expected {} values separated by commas, found {}", count,
                                 quote_excerpt(text)));
  }
  std::vector<Value> values;
  values.reserve(items.size());
  for (const std::string_view item : items) values.push_back(parse_value<Value>(item, range));
  return values;
}

}  // namespace wireloom::cli
