#include "wireloom/tabular/files/sheet.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

#include "wireloom/base/numbers.h"

namespace wireloom::tabular {
namespace {

constexpr std::string_view kSeparators = "\t,;| ";
constexpr std::size_t kMaxTitleLines = 30;
constexpr std::size_t kMaxQuotedRowBytes = 1 << 20;

bool starts_formula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@").find(text[0]) != std::string_view::npos;
}

// Drops blanks, no-break spaces, and the apostrophe that keeps a spreadsheet from seeing a formula.
std::string_view tidy_ends(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (cell = trim(cell);; cell = trim(cell)) {
    if (cell.starts_with(kNoBreakSpace)) {
      cell.remove_prefix(2);
    } else if (cell.ends_with(kNoBreakSpace)) {
      cell.remove_suffix(2);
    } else {
      return cell.starts_with('\'') && starts_formula(cell.substr(1)) ? cell.substr(1) : cell;
    }
  }
}

// No blank, quotation mark, #, apostrophe or part of a longer character.
bool is_plain(char c) { return static_cast<signed char>(c) > '\''; }

std::string_view tidy(std::string_view cell) {
  return cell.empty() || (is_plain(cell.front()) && is_plain(cell.back())) ? cell : tidy_ends(cell);
}

// "Next State", "next-state" and "nextState" are all next_state.
std::string heading_key(std::string_view heading) {
  std::string key;
  for (const char c : heading) {
    if (c == '_' || c == '-' || is_blank(c)) continue;
    key += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return key;
}

bool is_empty(std::string_view cell) { return cell.empty(); }

// Appends the quoted text that starts at `at`, and returns the place after it, or npos.
std::size_t unquote(std::string_view line, std::size_t at, std::string& out) {
  for (++at; at < line.size(); ++at) {
    if (line[at] == '"') {
      if (!line.substr(at + 1).starts_with('"')) return at + 1;
      ++at;
    }
    out += line[at];
  }
  return std::string_view::npos;
}

}  // namespace

Sheet::Sheet(InputFile file, std::vector<Column> columns, Monitor& monitor, bool header_optional)
    : lines_(std::move(file)),
      monitor_(monitor),
      columns_(std::move(columns)),
      found_as_(columns_.size()) {
  find_header(header_optional);
}

std::string Sheet::required_names() const {
  std::string names;
  for (const Column& column : columns_) {
    if (column.required) names.append(names.empty() ? "" : ", ").append(column.names[0]);
  }
  return names;
}

// Why the line that was last matched is no header.
std::string Sheet::header_fault(bool is_close, bool header_optional) const {
  for (std::size_t column = 0; column < columns_.size() && is_close; ++column) {
    if (has(column) || !columns_[column].required) continue;
    return fmt::format("no column is named {}; the header needs {}", columns_[column].names[0],
                       required_names());
  }
  return fmt::format("expected a header with the columns {}{}, found {}", required_names(),
                     header_optional ? " (or a row of those numbers)" : "",
                     quote_excerpt(lines_.line()));
}

void Sheet::find_header(bool header_optional) {
  const std::size_t required = std::ranges::count_if(columns_, &Column::required);
  std::vector<std::string> titles;
  Location fault_at{lines_.file().name()};
  std::string fault = "the file is empty";
  std::size_t most_matched = 0;
  while (titles.size() < kMaxTitleLines && lines_.next_line()) {
    row_line_ = lines_.line_number();
    std::string_view line = lines_.line();
    if (line.find_first_not_of(kSeparators) == std::string_view::npos) continue;
    // A spreadsheet quotes a comment that holds its separator.
    const bool comment = trim(line).starts_with('#') || line.starts_with("\"# ");
    if (comment) read_stamp(line = trim(line.substr(line.find('#') + 1)));
    const std::size_t matched = match_header(line);
    // NumPy writes its header as a comment, but a sentence that names the columns is no header.
    if (matched == required &&
        (!comment || separator_ != ' ' || cells_.size() <= columns_.size())) {
      return accept_header(titles);
    }
    if (comment) continue;
    if (header_optional && titles.empty() && match_numbers(line)) {
      if (separator_ != ' ') {
        monitor_.warn(
            at_location(location(), "no header; taking the columns for " + required_names()));
      }
      return;
    }
    if (titles.empty() || matched > most_matched) {
      most_matched = matched;
      fault_at = location();
      fault = header_fault(2 * matched >= required, header_optional);
    }
    titles.emplace_back(line);
  }
  throw InputError(fault_at, fault);
}

// Takes the separator under which `line` names most required columns, and returns how many.
std::size_t Sheet::match_header(std::string_view line) {
  const auto match = [&](char separator) {
    separator_ = separator;
    place_.assign(columns_.size(), kAbsent);
    std::size_t matched = 0;
    if (!split(line)) return matched;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (const std::string_view name : columns_[column].names) {
        const auto cell = std::ranges::find(cells_, heading_key(name), heading_key);
        if (cell == cells_.end()) continue;
        place_[column] = cell - cells_.begin();
        found_as_[column] = name;
        matched += columns_[column].required ? 1 : 0;
        break;
      }
    }
    return matched;
  };
  return match(*std::ranges::max_element(kSeparators, {}, match));
}

bool Sheet::match_numbers(std::string_view line) {
  const std::size_t required = std::ranges::count_if(columns_, &Column::required);
  for (const char separator : {' ', ',', ';'}) {
    separator_ = separator;
    if (!split(line) || cells_.size() != required) continue;
    if (!std::ranges::all_of(cells_, [](auto cell) { return !!parse_number<double>(cell); })) {
      continue;
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      place_[column] = columns_[column].required ? width_++ : kAbsent;
      found_as_[column] = columns_[column].names[0];
    }
    row_is_waiting_ = true;
    return true;
  }
  return false;
}

void Sheet::accept_header(const std::vector<std::string>& titles) {
  header_.assign(cells_.begin(), cells_.end());
  while (header_.back().empty()) header_.pop_back();
  width_ = header_.size();
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (has(column) && std::ranges::count(header_, heading_key(name(column)), heading_key) > 1) {
      fail(fmt::format("two columns are named {}", name(column)));
    }
  }
  for (const std::string& title : titles) {
    if (separator_ != ' ' && split(title) &&
        cells_.size() - std::ranges::count_if(cells_, is_empty) >= width_ &&
        std::ranges::any_of(cells_, [](auto cell) { return !!parse_number<double>(cell); })) {
      fail(fmt::format("the header must come before the rows, such as {}", quote_excerpt(title)));
    }
  }
}

// Our own files open with a comment such as "Wireloom Q-table, version 1, gamma 0.95".
void Sheet::read_stamp(std::string_view comment) {
  if (!comment.starts_with("Wireloom ")) return;
  const auto value_of = [&](std::string_view key) {
    const std::size_t at = comment.find(key);
    const std::string_view rest =
        at == std::string_view::npos ? "" : comment.substr(at + key.size());
    return rest.substr(0, rest.find_first_of("\t,;| \""));
  };
  const std::string_view version = value_of("version ");
  if (!version.empty() && parse_number<int>(version) != kVersion) {
    fail(fmt::format("this release reads format version {}, not {}; use a later one", kVersion,
                     quote_excerpt(version)));
  }
  gamma_ = parse_number<double>(value_of("gamma "));
}

// False if a quotation is still open at the end of the line.
bool Sheet::split(std::string_view line) {
  cells_.clear();
  const char separator = separator_;
  const char other = separator == ' ' ? '\t' : separator;
  const char* const end = line.data() + line.size();
  for (const char* at = line.data();; ++at) {
    const char* const begin = at;
    for (; at != end && *at != separator && *at != other; ++at) {
      if (*at == '"') return split_quoted(line);
    }
    if (at != begin || separator != ' ') cells_.push_back(tidy({begin, at}));
    if (at == end) return true;
  }
}

// The common row, which needs no tidying, cut eight bytes at a time. False for any other.
bool Sheet::split_plain(std::string_view line) {
  if (line.size() < 8 || line.size() > 63 || cells_.size() != width_) return false;
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::uint64_t kTops = 0x80 * kOnes;
  const std::uint64_t separators = static_cast<std::uint8_t>(separator_) * kOnes;
  std::uint64_t ends = std::uint64_t{1} << line.size();  // A bit for each byte.
  std::uint64_t odd_bytes = 0;
  for (std::size_t next = 0; next < line.size(); next += 8) {
    const std::size_t at = std::min(next, line.size() - 8);
    std::uint64_t word = 0;
    std::memcpy(&word, line.data() + at, sizeof word);
    // Sums carry between bytes only from those beyond ASCII, which are odd anyway.
    const std::uint64_t is_end = ~((word ^ separators) + 0x7F * kOnes) & kTops;
    odd_bytes |= word | ~((word + (0x7F - '\'') * kOnes) | is_end);
    ends |= is_end * 0x0002040810204081 >> 56U << at;
  }
  const bool has_empty_cell = (ends & (ends << 1U | 1U)) != 0;
  if ((odd_bytes & kTops) != 0 || has_empty_cell) return false;
  std::size_t begin = 0;
  for (std::string_view& cell : cells_) {
    if (ends == 0) return false;
    const std::size_t end = std::countr_zero(ends);
    cell = {line.data() + begin, end - begin};
    begin = end + 1;
    ends &= ends - 1;
  }
  return ends == 0;
}

bool Sheet::split_quoted(std::string_view line) {
  cells_.clear();
  unquoted_.clear();
  unquoted_.reserve(line.size());  // So that the views stay valid.
  const auto separates = [&](char c) {
    return c == separator_ || (separator_ == ' ' && c == '\t');
  };
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const std::size_t begin = unquoted_.size();
    while (at < line.size() && line[at] == ' ' && separator_ != ' ') ++at;
    const bool quoted = at < line.size() && line[at] == '"';
    if (quoted) at = unquote(line, at, unquoted_);
    if (at == std::string_view::npos) return false;
    for (; at < line.size() && !separates(line[at]); ++at) unquoted_ += line[at];
    if (quoted || unquoted_.size() > begin || separator_ != ' ') {
      cells_.push_back(tidy(std::string_view(unquoted_).substr(begin)));
    }
  }
  return true;
}

void Sheet::split_row() {
  if (split(lines_.line())) return;
  std::string row(lines_.line());
  for (;;) {
    if (row.size() > kMaxQuotedRowBytes || !lines_.next_line()) {
      fail("a quotation mark is never closed");
    }
    row.append("\n").append(lines_.line());
    const bool may_close = std::ranges::count(lines_.line(), '"') % 2 == 1;
    if ((may_close || row.size() < 4096) && split_quoted(row)) return;
  }
}

bool Sheet::is_comment() {
  const std::string_view line = lines_.rest();
  if (!line.starts_with('#')) return false;
  if (has_header() && line.size() > 1 && !is_blank(line[1]) && split(line) &&
      cells_.size() >= width_) {
    fail("this may be a row or a comment; put the label in quotes, or a blank after the #");
  }
  return true;
}

void Sheet::check_width() const {
  if (cells_.size() < width_ || !std::all_of(cells_.begin() + width_, cells_.end(), is_empty)) {
    fail(fmt::format("expected {} cells, found {} in {}", width_, cells_.size(),
                     quote_excerpt(lines_.line())));
  }
}

bool Sheet::next_row() {
  if (std::exchange(row_is_waiting_, false)) return true;
  while (lines_.next_line()) {
    row_line_ = lines_.line_number();
    if (std::endian::native != std::endian::little || !split_plain(lines_.line())) {
      if (is_comment()) continue;
      split_row();
      if (std::ranges::all_of(cells_, is_empty)) continue;
      check_width();
      cells_.resize(width_);
    }
    // Files that were joined repeat their header.
    if (has_header() &&
        std::ranges::equal(cells_ | std::views::reverse, header_ | std::views::reverse))
      continue;
    return true;
  }
  return false;
}

double Sheet::parse(std::size_t column) {
  const std::string_view cell = text(column);
  if (const auto whole = parse_number<int>(cell)) return *whole;
  if (const auto value = parse_number<double>(cell); value && decimal_mark_ == '.') return *value;
  return unusual_number(column);
}

double Sheet::unusual_number(std::size_t column) {
  std::string cell(text(column));
  if (cell.starts_with("\xE2\x88\x92")) cell.replace(0, 3, 1, '-');  // The minus sign.
  const std::size_t mark = cell.find_first_of(".,");
  if (mark != std::string::npos) {
    const std::size_t first_digit = cell.find_first_not_of("+-");
    const bool may_be_thousands = decimal_mark_ == 0 && cell.size() - mark == 4 &&
                                  mark - first_digit <= 3 && cell[first_digit] != '0';
    if (may_be_thousands && cell[mark] == '.' && separator_ == ';') {
      monitor_.warn(at_location(
          location(), fmt::format("{}: taking the point in {} for decimals, not thousands",
                                  name(column), quote_excerpt(cell))));
    }
    if (may_be_thousands && cell[mark] == ',' && separator_ != ';') {
      fail_cell(column, "a number without a comma that may mark either thousands or decimals");
    }
    if (decimal_mark_ == 0) decimal_mark_ = cell[mark];
    if (cell[mark] != decimal_mark_) {
      fail_cell(column, fmt::format("a number with '{}' for decimals, as above", decimal_mark_));
    }
    cell[mark] = '.';
  }
  const std::optional<double> value = parse_number<double>(cell);
  if (!value) fail_cell(column, "a finite number");
  return *value;
}

bool Sheet::parse_flag(std::size_t column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) return false;
  if (cell == "1") return true;
  constexpr std::array<std::string_view, 12> kWords = {"false", "true", "no",  "yes", "f",   "t",
                                                       "n",     "y",    "0.0", "1.0", "0,0", "1,0"};
  for (std::size_t word = 0; word < kWords.size(); ++word) {
    if (equals_ignoring_case(cell, kWords[word])) return word % 2 == 1;
  }
  const std::optional<double> value = parse_number<double>(cell);
  if (value != 0.0 && value != 1.0) fail_cell(column, "0, 1, true or false");
  return value == 1.0;
}

void Sheet::fail(std::string_view message) const { throw InputError(location(), message); }

void Sheet::fail_cell(std::size_t column, std::string_view expected) const {
  fail(fmt::format("{}: expected {}, found {}", name(column), expected,
                   text(column).empty() ? "an empty cell" : quote_excerpt(text(column))));
}

std::string as_cell(std::string_view label, char separator) {
  std::string cell(starts_formula(label) && !parse_number<double>(label) ? "'" : "");
  cell += label;
  const std::array<char, 4> special = {separator, '"', '\n', '\r'};
  if (cell.find_first_of(special.data(), 0, special.size()) == std::string::npos &&
      !cell.starts_with('#')) {
    return cell;
  }
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace wireloom::tabular
