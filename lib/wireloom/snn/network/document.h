#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/input_file.h"

namespace wireloom::snn {

/// A JSON value that knows its line.
struct Node {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kText, kList, kObject };

  static constexpr std::size_t kMaxBytes = std::size_t{256} << 20U;
  static constexpr std::size_t kMaxValues = std::size_t{1} << 25U;

  Kind kind = Kind::kNull;
  std::int32_t line = 0;  ///< 0 for what a setting made.
  double number = 0;
  std::string text = {};  ///< Also the digits of a whole number that a double cannot hold.
  std::string key = {};   ///< In the object that holds it.
  std::vector<Node> children = {};

  [[nodiscard]] const Node* find(std::string_view member) const;
};

/// Comments are allowed; a key twice in one object is not.
Node parse_document(InputFile& file);

/// Applies "path=value", as described under SETTINGS in wireloom-network(5).
void apply_setting(Node& root, std::string_view setting);

/// "unknown WHAT 'word'", and the nearest of the known words or else a few of them.
std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& known);

}  // namespace wireloom::snn
