#pragma once

#include <string>
#include <vector>

#include "wireloom/base/table_reader.h"
#include "wireloom/tabular/logged_rows.h"

// A log whose ends of episodes are misread has wrong values throughout, so doubts are refused.

namespace wireloom::tabular {

/// What a column is called that says: nothing follows this row.
inline std::vector<std::string_view> end_column_names() {
  return {"terminated",  "terminateds",   "terminal", "terminals", "terminations", "termination",
          "is_terminal", "is_terminated", "done",     "dones",     "is_done"};
}

/// For a log with no column that is known to end episodes: watches its other columns for one that
/// holds only flags.
class UnknownFlags {
 public:
  /// Looks at the columns from `first` on.
  template <typename Table>
  UnknownFlags(const Table& table, std::size_t first) : header_(table.location()) {
    for (std::size_t column = first; column < table.column_count(); ++column) {
      watch(column, table.name(column));
    }
  }

  template <typename Table>
  void see_row(const Table& table) {
    if (columns_.empty()) return;
    for (Column& column : columns_) column.see(table.text(column.index));
    std::erase_if(columns_, [](const Column& column) { return !column.may_be_flags; });
  }

  /// After the last row. Throws an InputError that names such a column.
  void refuse_any() const;

 private:
  struct Column {
    std::size_t index;
    std::string name;
    bool is_discount;
    bool is_ever_set = false;
    bool may_be_flags = true;

    void see(std::string_view cell);
  };

  void watch(std::size_t column, std::string_view name);

  Location header_;
  std::vector<Column> columns_;
};

/// Whether some step both ends an episode and does not, among the rows from `first` on. A column
/// `done` then marks time limits too.
bool ends_are_inconsistent(const LoggedRows& log, std::size_t first);

}  // namespace wireloom::tabular
