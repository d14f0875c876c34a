#include "wireloom/base/table_cell.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom {
namespace {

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

bool starts_formula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@").find(text[0]) != std::string_view::npos &&
         !parse_number<double>(text);
}

std::string table_cell(std::string_view text, char separator) {
  std::string cell(starts_formula(text) ? "'" : "");
  cell += text;
  const std::array<char, 4> special = {separator, '"', '\n', '\r'};
  if (cell.find_first_of(special.data(), 0, special.size()) == std::string::npos &&
      !cell.starts_with('#')) {
    return cell;
  }
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

bool CellSplitter::split(std::string_view row, char separator) {
  cells.clear();
  const char other = separator == ' ' ? '\t' : separator;
  const char* const end = row.data() + row.size();
  for (const char* at = row.data();; ++at) {
    const char* const begin = at;
    for (; at != end && *at != separator && *at != other; ++at) {
      if (*at == '"') return split_quoted(row, separator);
    }
    if (at != begin || separator != ' ') cells.push_back(tidy({begin, at}));
    if (at == end) return true;
  }
}

bool CellSplitter::split_plain(std::string_view row, char separator) {
  if (row.size() < 8 || row.size() > 63 || std::endian::native != std::endian::little) return false;
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::uint64_t kTops = 0x80 * kOnes;
  const std::uint64_t separators = static_cast<std::uint8_t>(separator) * kOnes;
  std::uint64_t ends = std::uint64_t{1} << row.size();  // A bit for each byte.
  std::uint64_t odd_bytes = 0;
  for (std::size_t next = 0; next < row.size(); next += 8) {
    const std::size_t at = std::min(next, row.size() - 8);
    std::uint64_t word = 0;
    std::memcpy(&word, row.data() + at, sizeof word);
    // Sums carry between bytes only from those beyond ASCII, which are odd anyway.
    const std::uint64_t is_end = ~((word ^ separators) + 0x7F * kOnes) & kTops;
    odd_bytes |= word | ~((word + (0x7F - '\'') * kOnes) | is_end);
    ends |= is_end * 0x0002040810204081 >> 56U << at;
  }
  const bool has_empty_cell = (ends & (ends << 1U | 1U)) != 0;
  if ((odd_bytes & kTops) != 0 || has_empty_cell) return false;
  std::size_t begin = 0;
  for (std::string_view& cell : cells) {
    if (ends == 0) return false;
    const std::size_t end = std::countr_zero(ends);
    cell = {row.data() + begin, end - begin};
    begin = end + 1;
    ends &= ends - 1;
  }
  return ends == 0;
}

bool CellSplitter::split_quoted(std::string_view row, char separator) {
  cells.clear();
  unquoted_.clear();
  unquoted_.reserve(row.size());  // So that the views stay valid.
  const auto separates = [&](char c) { return c == separator || (separator == ' ' && c == '\t'); };
  for (std::size_t at = 0; at <= row.size(); ++at) {
    const std::size_t begin = unquoted_.size();
    while (at < row.size() && row[at] == ' ' && separator != ' ') ++at;
    const bool quoted = at < row.size() && row[at] == '"';
    if (quoted) at = unquote(row, at, unquoted_);
    if (at == std::string_view::npos) return false;
    for (; at < row.size() && !separates(row[at]); ++at) unquoted_ += row[at];
    if (quoted || unquoted_.size() > begin || separator != ' ') {
      cells.push_back(tidy(std::string_view(unquoted_).substr(begin)));
    }
  }
  return true;
}

}  // namespace wireloom
