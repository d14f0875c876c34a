#include "wireloom/snn/files/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "wireloom/base/numbers.h"

namespace wireloom::snn {

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool at_blanks = separator == ' ';
  const char* at = line.data();
  const char* const end = at + line.size();
  while (true) {
    while (at != end && is_blank(*at) && (at_blanks || *at != separator)) ++at;
    if (at_blanks && at == end) return;
    const char* const begin = at;
    for (bool quoted = false; at != end; ++at) {
      if (*at == '"') quoted = !quoted;
      if (!quoted && (at_blanks ? is_blank(*at) : *at == separator)) break;
    }
    std::string_view cell = trim({begin, at});
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = cell.substr(1, cell.size() - 2);
    }
    cells.push_back(cell);
    if (at == end) return;
    ++at;
  }
}

bool split_row(std::string_view line, char separator, std::size_t width,
               std::vector<std::string_view>& cells) {
  split_cells(line, separator, cells);
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  if (cells.size() == width || !is_blank(separator)) return cells.size() == width;
  std::vector<std::string_view> words;
  split_cells(line, ' ', words);
  if (words.size() == width) cells = std::move(words);
  return cells.size() == width;
}

double cell_number(const Scanner& scanner, std::string_view cell, std::string_view what) {
  if (const std::optional<double> value = parse_number<double>(cell)) return *value;
  if (cell.empty()) scanner.fail(fmt::format("expected {}, found an empty cell", what));
  scanner.fail_expected(what, cell);
}

char find_separator(std::string_view line) {
  for (const char separator : {'\t', ';', ','}) {
    if (trim(line).find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

TextTable::TextTable(InputFile file) : scanner_(std::move(file)) {
  if (!next_content_line()) {
    if (last_comment_.empty()) throw InputError({scanner_.file().name()}, "is empty");
    split_cells(last_comment_, find_separator(last_comment_), cells_);
    columns_.assign(cells_.begin(), cells_.end());
    return;
  }
  separator_ = find_separator(scanner_.line());
  split_cells(scanner_.line(), separator_, cells_);
  row_pending_ = parse_number<double>(cells_[0]).has_value();
  std::string header(row_pending_ ? last_comment_ : scanner_.line());
  // The one heading with a blank in what NEST prints.
  if (const std::size_t at = header.find("synapse model"); at != std::string::npos) {
    header[at + 7] = '_';
  }
  std::vector<std::string_view> names;
  split_cells(header, find_separator(header), names);
  while (!names.empty() && names.back().empty()) names.pop_back();
  width_ = row_pending_ ? cells_.size() : names.size();
  if (names.size() == width_) columns_.assign(names.begin(), names.end());
}

std::optional<std::size_t> TextTable::find_column(std::string_view name) const {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (!equals_ignoring_case(columns_[column], name)) continue;
    if (found) scanner_.fail(fmt::format("two columns are named {}", quote_excerpt(name)));
    found = column;
  }
  return found;
}

bool TextTable::next_content_line() {
  while (scanner_.next_line()) {
    const std::string_view text = scanner_.rest();
    if (text.starts_with('#')) {
      last_comment_ = text.substr(1);
    } else if (text.find_first_not_of("-,; \t\r") != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

bool TextTable::next_row() {
  if (std::exchange(row_pending_, false)) return true;
  if (!next_content_line()) return false;
  if (split_row(scanner_.line(), separator_, width_, cells_)) return true;
  scanner_.fail(fmt::format("expected {}, found {}", counted(width_, "column"), cells_.size()));
}

double TextTable::number(std::size_t column, std::string_view what) const {
  return cell_number(scanner_, cells_[column], what);
}

}  // namespace wireloom::snn
