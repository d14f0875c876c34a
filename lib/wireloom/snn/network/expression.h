#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wireloom::snn {

struct Variable {
  std::string name;
  std::optional<double> number = {};
  std::optional<std::string> text = {};  ///< With neither, the user has yet to give it a value.
  bool from_setting = false;
  std::string fault = {};  ///< Why the text is no number.
};

/// The variables in force; a later one hides an earlier one of its name. Faults are UsageErrors,
/// to which the caller adds the place.
struct Scope {
  std::vector<Variable> variables;

  [[nodiscard]] const Variable* find(std::string_view name) const;

  /// Arithmetic on numbers and variables, with a finite result.
  [[nodiscard]] double evaluate(std::string_view expression) const;

  /// Replaces each {variable} or {expression}. Without variables, braces are plain text.
  [[nodiscard]] std::string interpolate(std::string_view text) const;
};

}  // namespace wireloom::snn
