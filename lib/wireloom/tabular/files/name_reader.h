#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "wireloom/base/table_numbers.h"
#include "wireloom/tabular/files/log_columns.h"
#include "wireloom/tabular/files/text_cache.h"
#include "wireloom/tabular/names.h"

namespace wireloom::tabular {

/// As R, pandas, databases and spreadsheets write it.
inline bool is_missing_value(std::string_view cell) {
  constexpr auto kSpellings = std::to_array<std::string_view>(
      {"", "NA", "NaN", "nan", "<NA>", "N/A", "n/a", "#N/A", "NULL", "null", "\\N"});
  return std::ranges::count(kSpellings, cell) > 0;
}

/// Interns the names in a log's columns, and watches for the stray word among numbers that is
/// likely a slip. `Table` is a TableReader or a ColumnTable.
template <typename Table>
class NameReader {
 public:
  NameReader(const Table& table, Names& names) : table_(table), names_(names) {}

  /// The name that the columns make up in this row; kNoId if one of them is missing.
  Id read(std::span<const std::size_t> columns) {
    if (columns.size() > 1) return intern_tuple(columns);
    return cache_.get(table_.text(columns[0]), [&] { return intern(columns[0]); });
  }

  /// A word may be meant as a name, but "1,000" or "1O" was meant as a number.
  void judge_strays(Monitor& monitor) const {
    if (labels_ == 0 || numbers_ <= labels_) return;
    if (near_number_) throw InputError(near_number_->first, near_number_->second);
    monitor.warn(first_label_);
  }

 private:
  [[gnu::noinline]] Id intern(std::size_t column) {
    if (const std::optional<Id> known = names_.find(table_.text(column))) return *known;
    if (is_missing_value(table_.text(column))) return kNoId;
    const Id id = names_.intern(table_.text(column));
    check_new(column, id);
    return id;
  }

  [[gnu::noinline]] Id intern_tuple(std::span<const std::size_t> columns) {
    parts_.resize(columns.size());
    for (std::size_t part = 0; part < columns.size(); ++part) {
      const std::string_view text = table_.text(columns[part]);
      const Id id = cache_.get(text, [&] {
        if (is_missing_value(text)) return kNoId;
        // So that a flag names the same state in a table as in an array.
        const bool is_true = equals_ignoring_case(text, "true");
        const bool is_flag = is_true || equals_ignoring_case(text, "false");
        return part_names_.intern(is_flag ? (is_true ? "1" : "0") : text);
      });
      if (id == kNoId) return kNoId;
      parts_[part] = id;
    }
    const std::uint32_t tuple =
        tuples_.intern({reinterpret_cast<const char*>(parts_.data()), parts_.size() * sizeof(Id)});
    if (tuple == id_of_tuple_.size()) {
      std::vector<std::string> texts;
      texts.reserve(parts_.size());
      for (const Id id : parts_) texts.emplace_back(part_names_[id]);
      id_of_tuple_.push_back(names_.intern(tuple_name(texts)));
    }
    return id_of_tuple_[tuple];
  }

  void check_new(std::size_t column, Id id) {
    if (names_.number(id)) {
      ++numbers_;
      return;
    }
    if (!table_.has_header()) table_.fail_cell(column, "a whole number");
    const std::string_view name = names_[id];
    const bool is_code = std::ranges::all_of(name, is_digit);  // Such as "007".
    if (!near_number_ && !is_code && (is_digit(name[0]) || name == "None")) {
      near_number_ = {table_.location(),
                      fmt::format("{}: {} stands among whole numbers, but is none",
                                  table_.name(column), quote_excerpt(name))};
    }
    if (labels_++ > 0) return;
    first_label_ =
        at_location(table_.location(),
                    fmt::format("{}: {} stands among whole numbers, and is taken for a label",
                                table_.name(column), quote_excerpt(name)));
  }

  const Table& table_;
  Names& names_;
  TextCache<Id> cache_;  // Of whole names, or else of their parts.
  Names part_names_;
  std::vector<Id> parts_;
  NameTable tuples_;
  std::vector<Id> id_of_tuple_;
  std::size_t numbers_ = 0;
  std::size_t labels_ = 0;
  std::string first_label_;
  std::optional<std::pair<Location, std::string>> near_number_;
};

}  // namespace wireloom::tabular
