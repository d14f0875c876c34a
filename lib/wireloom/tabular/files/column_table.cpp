#include "wireloom/tabular/files/column_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/numbers.h"
#include "wireloom/base/resources.h"

namespace wireloom::tabular {

std::string number_cell(double number) {
  if (std::isnan(number)) return "";
  const bool is_whole = std::abs(number) < 0x1p63 && number == std::floor(number);
  return is_whole ? fmt::format_int(static_cast<std::int64_t>(number)).str()
                  : fmt::to_string(number);
}

bool ColumnTable::may_need(std::string_view name) const {
  const std::string key = heading_key(name);
  return role_of(name) || key.starts_with("obs") || key.starts_with("state") ||
         key.find("next") != std::string::npos;
}

ColumnTable::Column& ColumnTable::column_named(std::string_view name) {
  const std::uint32_t index = headings_.intern(name);
  if (index < columns_.size()) return columns_[index];
  if (index >= kMaxColumns) {
    throw InputError({file_}, fmt::format("a log may have {} columns", kMaxColumns));
  }
  require_memory(8.0 * lines_.size() * index, "the log's columns");
  Column& column = columns_.emplace_back();
  column.name = name;
  column.role = role_of(name);
  column.texts.intern("");
  column.cells.resize(lines_.size());
  return column;
}

void ColumnTable::push(std::string_view column, std::string_view cell) {
  Column& target = column_named(column);
  target.cells.push_back(target.texts.intern(cell));
}

template <typename Number>
void ColumnTable::push_numbers(std::string_view column, std::span<const Number> numbers,
                               std::size_t width) {
  Column& target = column_named(column);
  std::vector<std::string> parts(width);
  for (std::size_t first = 0; first < numbers.size(); first += width) {
    for (std::size_t part = 0; part < width; ++part) {
      if constexpr (std::is_integral_v<Number>) {
        parts[part] = fmt::format_int(numbers[first + part]).str();
      } else {
        parts[part] = number_cell(numbers[first + part]);
      }
    }
    const bool is_missing = std::ranges::any_of(parts, &std::string::empty);
    target.cells.push_back(is_missing ? 0 : target.texts.intern(tuple_name(parts)));
  }
}

void ColumnTable::push(std::string_view column, std::span<const double> numbers,
                       std::size_t width) {
  push_numbers(column, numbers, width);
}

void ColumnTable::push(std::string_view column, std::span<const std::int64_t> numbers,
                       std::size_t width) {
  push_numbers(column, numbers, width);
}

void ColumnTable::fit(Column& column, std::size_t rows, std::int64_t line) {
  const std::size_t first = lines_.size();
  const std::size_t count = column.cells.size() - first;
  if (count == rows + 1 && (column.role == kState || (!column.role && may_need(column.name)))) {
    Column& next = column_named("next_" + column.name);
    if (next.cells.size() > first) {
      throw InputError({file_, line}, fmt::format("{} has one value more than the rewards, though "
                                                  "the next states are given too",
                                                  quote_excerpt(column.name)));
    }
    for (std::size_t row = 1; row <= rows; ++row) {
      next.cells.push_back(next.texts.intern(column.texts[column.cells[first + row]]));
    }
  } else if (count != rows && count != 0 && (count != 1 || column.role < kAgent)) {
    if (column.role) {
      throw InputError({file_, line},
                       fmt::format("{} has {}, but the rewards have {}", quote_excerpt(column.name),
                                   counted(count, "value"), rows));
    }
    column.cells.resize(first);
  }
  const std::uint32_t filling = column.cells.size() == first + 1 ? column.cells.back() : 0;
  column.cells.resize(first + rows, filling);
}

void ColumnTable::end_batch(std::int64_t line, bool is_episode) {
  const auto filled = [&](Role role) {
    return std::ranges::find_if(columns_, [&](const Column& column) {
      return column.role == role && column.cells.size() > lines_.size();
    });
  };
  const auto rewards = filled(kReward);
  // Without any, one row shows that they are missing.
  const std::size_t rows = rewards == columns_.end() ? 1 : rewards->cells.size() - lines_.size();
  if (rewards == columns_.end() && batches_ == 0 &&
      std::ranges::count(columns_, kReward, &Column::role) == 0 && (is_episode || line == 0)) {
    throw InputError({file_, line}, "no column is named reward");
  }
  if (is_episode && filled(kEpisode) == columns_.end()) push("episode", std::to_string(batches_));
  ++batches_;
  if ((lines_.size() + rows) >> 16U != lines_.size() >> 16U) {
    require_memory((lines_.size() + rows) * (60 + 8.0 * columns_.size()), "the log's columns");
  }
  // Fitting a column may add another.
  for (std::size_t index = 0; index != columns_.size();) fit(columns_[index++], rows, line);
  lines_.resize(lines_.size() + rows, line);
}

std::vector<std::string> ColumnTable::header() const {
  std::vector<std::string> header;
  header.reserve(columns_.size());
  for (const Column& column : columns_) header.push_back(column.name);
  return header;
}

void ColumnTable::start_reading(const TableFormat& format) {
  if (lines_.empty()) fail("the log has no rows");
  std::vector<std::string> keys = header();
  for (std::string& key : keys) key = heading_key(key);
  for (const TableFormat::Column& wanted : format.columns) {
    const auto name = std::ranges::find_first_of(wanted.names, keys, {}, heading_key);
    if (name == wanted.names.end()) {
      if (wanted.required) fail(fmt::format("no column is named {}", wanted.names[0]));
      chosen_.push_back(nullptr);
      continue;
    }
    const std::string key = heading_key(*name);
    if (std::ranges::count(keys, key) > 1) fail(fmt::format("two columns are named {}", *name));
    chosen_.push_back(&columns_[std::ranges::find(keys, key) - keys.begin()]);
  }
  for (const Column& column : columns_) {
    if (std::ranges::count(chosen_, &column) == 0) chosen_.push_back(&column);
  }
}

void ColumnTable::refuse_if_continuous(std::size_t column) const {
  const NameTable& texts = chosen_[column]->texts;
  std::size_t fractions = 0;
  for (std::uint32_t id = 0; id < texts.size(); ++id) {
    const std::string_view text = texts[id];
    if (text.find('.') != std::string_view::npos && !is_letter(text[0])) ++fractions;
  }
  // Levels such as 0.5 and 1.5 come again and again, and measurements do not.
  if (fractions < 20 || 2 * fractions < lines_.size()) return;
  fail(
      fmt::format("{} holds continuous values, as of a Box space; a table needs discrete ones, "
                  "so put them in bins first",
                  quote_excerpt(name(column))));
}

std::optional<double> ColumnTable::try_number(std::size_t column) const {
  return parse_number<double>(text(column));
}

double ColumnTable::number(std::size_t column) const {
  const std::optional<double> value = try_number(column);
  if (!value) fail_cell(column, "a finite number");
  return *value;
}

Location ColumnTable::location() const {
  if (row_ >= lines_.size()) return {file_};
  return lines_[row_] > 0 ? Location{file_, lines_[row_]}
                          : Location{fmt::format("{}, row {}", file_, row_)};
}

void ColumnTable::fail(std::string_view message) const { throw InputError(location(), message); }

void ColumnTable::fail_cell(std::size_t column, std::string_view expected) const {
  fail(fmt::format("{}: expected {}, found {}", printable(name(column)), expected,
                   text(column).empty() ? "no value" : quote_excerpt(text(column))));
}

}  // namespace wireloom::tabular
