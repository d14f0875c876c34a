#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/input_file.h"

// Liberty's grammar. All views point into the text of a LibertyText.

namespace wireloom::formats {

/// `name : value ;`, `name (value, ...) ;` or `name (value, ...) { ... }`.
struct LibertyStatement {
  std::string_view name;
  std::vector<std::string_view> values = {};  ///< Without their quotes.
  std::vector<LibertyStatement> body = {};
  bool is_group = false;

  /// The last one of that name in the body, or null.
  [[nodiscard]] const LibertyStatement* find(std::string_view wanted) const;

  [[nodiscard]] std::string_view value() const {
    return values.empty() ? name.substr(0, 0) : values[0];
  }

  /// The value of one in the body, or nothing.
  [[nodiscard]] std::string_view text(std::string_view wanted) const;
};

class LibertyText {
 public:
  /// Steps over the groups that timing does not need, such as those of power and noise.
  explicit LibertyText(InputFile file);
  LibertyText(const LibertyText&) = delete;
  LibertyText& operator=(const LibertyText&) = delete;

  [[nodiscard]] const std::vector<LibertyStatement>& statements() const { return statements_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Costs a scan of the text, so it is for messages only.
  [[nodiscard]] Location where(std::string_view part) const;
  [[noreturn]] void fail(std::string_view part, std::string_view message) const;

  [[nodiscard]] double number(std::string_view word) const;
  [[nodiscard]] std::optional<double> number(const LibertyStatement& group,
                                             std::string_view attribute) const;

  /// All the numbers in the lists that are its values.
  [[nodiscard]] std::vector<float> numbers(const LibertyStatement& statement) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<LibertyStatement> statements_;
};

/// The pieces between blanks, commas and line continuations.
std::vector<std::string_view> liberty_words(std::string_view list);

}  // namespace wireloom::formats
