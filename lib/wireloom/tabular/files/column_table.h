#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/name_table.h"
#include "wireloom/tabular/files/log_columns.h"

namespace wireloom::tabular {

/// A log that came as arrays or JSON. It is filled a batch at a time, and then read as a
/// TableReader is, so that every format means the same.
class ColumnTable {
 public:
  static constexpr std::size_t kMaxColumns = 1000;
  static constexpr std::size_t kMaxParts = 4096;  ///< Of one state in an array.

  /// Borrows `names`.
  ColumnTable(std::string file, const ColumnNames& names) : file_(std::move(file)), names_(names) {}

  [[nodiscard]] std::optional<Role> role_of(std::string_view name) const {
    return LogColumns::role_of(name, names_);
  }

  /// Whether a column may have a role, and so is worth reading even if it is wide.
  [[nodiscard]] bool may_need(std::string_view name) const;

  /// Adds a cell to the batch. An empty one is a missing value.
  void push(std::string_view column, std::string_view cell);

  /// Adds a cell for each `width` numbers: a tuple, if there are several.
  void push(std::string_view column, std::span<const double> numbers, std::size_t width);
  void push(std::string_view column, std::span<const std::int64_t> numbers, std::size_t width);

  /// A batch has as many rows as rewards. A lone cell stands for all of them, and one state more
  /// than that gives the next states. With `is_episode`, the batch is one unless a column says
  /// otherwise.
  void end_batch(std::int64_t line, bool is_episode);

  /// After the last batch.
  [[nodiscard]] std::vector<std::string> header() const;
  void start_reading(const TableFormat& format);

  /// Throws if a column holds measurements, which no table of values can list.
  void refuse_if_continuous(std::size_t column) const;

  bool next_row() { return ++row_ < lines_.size(); }
  [[nodiscard]] static bool has_header() { return true; }
  [[nodiscard]] std::size_t column_count() const { return chosen_.size(); }
  [[nodiscard]] bool has(std::size_t column) const { return chosen_[column] != nullptr; }
  [[nodiscard]] std::string_view name(std::size_t column) const {
    return has(column) ? std::string_view(chosen_[column]->name) : "";
  }
  [[nodiscard]] std::string_view text(std::size_t column) const {
    return chosen_[column]->texts[chosen_[column]->cells[row_]];
  }
  [[nodiscard]] std::optional<double> try_number(std::size_t column) const;
  [[nodiscard]] double number(std::size_t column) const;
  [[nodiscard]] Location location() const;
  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_cell(std::size_t column, std::string_view expected) const;

 private:
  struct Column {
    std::string name;
    std::optional<Role> role;
    NameTable texts;  // The first is the empty one.
    std::vector<std::uint32_t> cells;
  };

  Column& column_named(std::string_view name);
  template <typename Number>
  void push_numbers(std::string_view column, std::span<const Number> numbers, std::size_t width);
  void fit(Column& column, std::size_t rows, std::int64_t line);

  std::string file_;
  const ColumnNames& names_;
  NameTable headings_;
  std::deque<Column> columns_;
  std::vector<std::int64_t> lines_;  // Of each row; 0 in a file without lines.
  std::size_t batches_ = 0;
  std::vector<const Column*> chosen_;
  std::size_t row_ = SIZE_MAX;
};

/// A number as a cell: without a point if it is whole, and empty if it is NaN.
std::string number_cell(double number);

}  // namespace wireloom::tabular
