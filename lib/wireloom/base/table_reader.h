#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wireloom/base/table_cell.h"
#include "wireloom/base/table_layout.h"
#include "wireloom/base/table_numbers.h"

namespace wireloom {

/// The rows of a table as programs and spreadsheets save them, in constant memory. Every tool reads
/// its tables through this; wireloom-tables(5) says what it takes.
///
/// Columns are asked for by their index in the format. The header's other columns follow those, in
/// the order of the file.
class TableReader {
 public:
  TableReader(InputFile file, TableFormat format);

  /// False at the end, where it throws if a number was ambiguous. Views of cells last until the
  /// next call. `may_be_cut` passes over a last line without its end, as a killed writer leaves it.
  bool next_row(bool may_be_cut = false);

  [[nodiscard]] std::size_t column_count() const { return layout_.place.size(); }
  [[nodiscard]] bool has_header() const { return !layout_.header.empty(); }
  [[nodiscard]] bool has(std::size_t column) const {
    return layout_.place[column] != TableLayout::kAbsent;
  }

  /// Where it stands in a row, from 0.
  [[nodiscard]] std::size_t place(std::size_t column) const { return layout_.place[column]; }

  /// Which of its names the column goes by in this file; empty if it is absent.
  [[nodiscard]] std::string_view name(std::size_t column) const { return layout_.name[column]; }

  [[nodiscard]] std::string_view text(std::size_t column) const {
    return splitter_.cells[place(column)];
  }

  /// Text that is not empty.
  [[nodiscard]] std::string_view label(std::size_t column) const {
    if (text(column).empty()) fail_cell(column, "a number or a label");
    return text(column);
  }

  double number(std::size_t column) {
    const std::optional<double> value = try_number(column);
    return value ? *value : fail_number(column);
  }

  std::optional<double> try_number(std::size_t column) {
    return numbers_.parse(text(column), column, row_line_);
  }

  /// A number from 0 to `max`, which may be written "5.0" or "5.000e+00".
  std::int64_t whole(std::size_t column, std::int64_t max);

  /// False if the column is absent or the cell empty.
  [[nodiscard]] bool flag(std::size_t column) const {
    return has(column) && text(column) != "0" && read_flag(column);
  }

  [[nodiscard]] std::int64_t line() const { return row_line_; }

  /// Of the row, or before the first one of the header.
  [[nodiscard]] Location location() const { return {lines_.file().name(), row_line_}; }
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_cell(std::size_t column, std::string_view expected) const;

 private:
  bool take_row();
  bool is_comment();
  void split_row();
  bool fit_width();
  [[nodiscard]] bool read_flag(std::size_t column) const;
  [[noreturn]] double fail_number(std::size_t column) const;

  Scanner lines_;
  TableFormat format_;
  TableLayout layout_;
  CellSplitter splitter_;
  std::string long_row_;  // One with a line break in quotes.
  TableNumbers numbers_;
  std::int64_t row_line_ = 0;
};

}  // namespace wireloom
