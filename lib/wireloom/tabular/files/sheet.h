#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/base/scanner.h"
#include "wireloom/tabular/files/text_cache.h"

namespace wireloom::tabular {

/// Rows under a header of named columns, as programs and spreadsheets save them: separated by
/// tabs, commas, semicolons, bars or blanks, and quoted or not. See wireloom-tabular(5).
class Sheet {
 public:
  static constexpr int kVersion = 1;

  struct Column {
    std::vector<std::string_view> names;  ///< The proper name, then others that stand for it.
    bool required = true;
  };

  /// Finds the header. With `header_optional`, a file of numbers alone holds the required columns
  /// in order. Cells are asked for by their index in `columns`.
  Sheet(InputFile file, std::vector<Column> columns, Monitor& monitor,
        bool header_optional = false);

  /// False at the end. Views of cells last until the next call.
  bool next_row();

  [[nodiscard]] bool has(std::size_t column) const { return place_[column] != kAbsent; }
  [[nodiscard]] bool has_header() const { return !header_.empty(); }

  /// The discount that the file's opening comment gives.
  [[nodiscard]] std::optional<double> gamma() const { return gamma_; }

  /// Which of its names the column goes by in this file.
  [[nodiscard]] std::string_view name(std::size_t column) const { return found_as_[column]; }

  [[nodiscard]] std::string_view text(std::size_t column) const { return cells_[place_[column]]; }

  /// Text that is not empty.
  [[nodiscard]] std::string_view label(std::size_t column) const {
    if (text(column).empty()) fail_cell(column, "a number or a label");
    return text(column);
  }

  double number(std::size_t column) {
    return numbers_.get(text(column), [&] { return parse(column); });
  }

  /// False if the column is absent or the cell empty.
  [[nodiscard]] bool flag(std::size_t column) const {
    return has(column) && text(column) != "0" && parse_flag(column);
  }

  [[nodiscard]] Location location() const { return {lines_.file().name(), row_line_}; }
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_cell(std::size_t column, std::string_view expected) const;

 private:
  static constexpr std::size_t kAbsent = SIZE_MAX;

  [[nodiscard]] std::string required_names() const;
  [[nodiscard]] std::string header_fault(bool is_close, bool header_optional) const;
  void find_header(bool header_optional);
  std::size_t match_header(std::string_view line);
  bool match_numbers(std::string_view line);
  void accept_header(const std::vector<std::string>& titles);
  void read_stamp(std::string_view comment);
  bool split(std::string_view line);
  bool split_plain(std::string_view line);
  bool split_quoted(std::string_view line);
  void split_row();
  bool is_comment();
  void check_width() const;
  double parse(std::size_t column);
  [[nodiscard]] bool parse_flag(std::size_t column) const;
  double unusual_number(std::size_t column);

  Scanner lines_;
  Monitor& monitor_;
  std::vector<Column> columns_;
  std::vector<std::size_t> place_;
  std::vector<std::string_view> found_as_;
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
  TextCache<double> numbers_;
  std::optional<double> gamma_;
  std::size_t width_ = 0;
  std::int64_t row_line_ = 0;
  char separator_ = '\t';
  char decimal_mark_ = 0;  // Once one has been seen.
  bool row_is_waiting_ = false;
};

/// A label as a cell of a table that we write: quoted where needed, and never a formula.
std::string as_cell(std::string_view label, char separator = '\t');

}  // namespace wireloom::tabular
