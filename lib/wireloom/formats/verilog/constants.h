#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/formats/verilog/lexer.h"

namespace wireloom::formats::verilog {

/// Those of a module whose values are whole numbers.
using Parameters = std::map<std::string, std::int64_t, std::less<>>;

enum class Level : std::uint8_t { kZero, kOne, kUnknown };

/// The lowest `width` bits of "12" or "'hFF", from the right.
std::vector<Level> levels_of(std::string_view literal, std::size_t width);

/// Whole numbers and parameters with + - * / % ** << >>, parentheses and $clog2. Nothing for
/// anything else, or if a value passes a billion.
std::optional<std::int64_t> evaluate(std::span<const Token> tokens, const Parameters& parameters);

}  // namespace wireloom::formats::verilog
