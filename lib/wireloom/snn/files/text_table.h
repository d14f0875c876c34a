#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/scanner.h"

namespace wireloom::snn {

/// Splits at `separator`, or at runs of blanks if that is a blank. Cells lose the blanks and
/// double quotes around them.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// The same for a row of `width` cells, forgiving empty cells after them, and tabs mixed with
/// blanks. False if it has another number.
bool split_row(std::string_view line, char separator, std::size_t width,
               std::vector<std::string_view>& cells);

/// A cell of the scanner's line. `what` names it for the error: "a weight".
double cell_number(const Scanner& scanner, std::string_view cell, std::string_view what);

/// The tab, semicolon or comma that separates the cells of this line, or else a blank.
char find_separator(std::string_view line);

/// Rows of cells under a header, as pandas, NumPy, R and spreadsheets write them. Blank lines,
/// rules of dashes and `#` comments are skipped.
class TextTable {
 public:
  /// A table that starts with a number takes its header from the comment above, if that has
  /// as many cells, and otherwise has no columns().
  explicit TextTable(InputFile file);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }

  /// Whatever its case. Fails if two columns have the name.
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;

  /// Fails on a row of another width than the first.
  bool next_row();

  /// Until the next row.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

  [[nodiscard]] double number(std::size_t column, std::string_view what) const;

  [[nodiscard]] const Scanner& scanner() const { return scanner_; }

 private:
  bool next_content_line();

  Scanner scanner_;
  char separator_ = ' ';
  std::string last_comment_;
  std::vector<std::string> columns_;
  std::vector<std::string_view> cells_;
  std::size_t width_ = 0;
  bool row_pending_ = false;
};

}  // namespace wireloom::snn
