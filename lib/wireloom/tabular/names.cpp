#include "wireloom/tabular/names.h"

#include <algorithm>
#include <string>
#include <tuple>

#include "wireloom/base/numbers.h"
#include "wireloom/base/table_cell.h"
#include "wireloom/base/text.h"

namespace wireloom::tabular {
namespace {

bool is_whole_number(std::string_view text) {
  if (text == "0") return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text[0] != '0' && std::ranges::all_of(text, is_digit);
}

// `spare` holds the result if that is no part of `name`.
std::string_view canonical(std::string_view name, std::string& spare) {
  if (name.empty() || is_letter(name[0])) return name;
  std::string_view whole = name.substr(name[0] == '+' ? 1 : 0);
  const std::size_t point = whole.find('.');
  if (point != std::string_view::npos && point + 1 < whole.size() &&
      whole.find_first_not_of('0', point + 1) == std::string_view::npos) {
    whole = whole.substr(0, point);
  }
  if (is_whole_number(whole)) return whole;
  // NumPy's savetxt writes 7 as 7.000000000000000000e+00, a spreadsheet may as 7.00E+00, and R
  // writes 100000 as 1e+05.
  if (name.find('+', 1) != std::string_view::npos) {
    const std::optional<double> value = parse_number<double>(name);
    if (value && std::abs(*value) < 1e15 && *value == std::floor(*value)) {
      return spare = std::to_string(static_cast<std::int64_t>(*value));
    }
  }
  return name;
}

}  // namespace

Names Names::counting(Id count) {
  Names names;
  for (Id id = 0; id < count; ++id) names.intern(std::to_string(id));
  return names;
}

Id Names::intern(std::string_view name) {
  std::string spare;
  return table_.intern(canonical(name, spare));
}

std::optional<Id> Names::find(std::string_view name) const {
  std::string spare;
  return table_.find(canonical(name, spare));
}

std::optional<std::int64_t> Names::number(Id id) const {
  return is_whole_number(table_[id]) ? parse_number<std::int64_t>(table_[id]) : std::nullopt;
}

StringList Names::cells(char separator) const {
  StringList cells;
  for (Id id = 0; id < size(); ++id) cells.push_back(table_cell(table_[id], separator));
  return cells;
}

std::vector<Id> Names::sort() {
  std::vector<std::tuple<bool, std::int64_t, std::string_view, Id>> order;
  order.reserve(size());
  for (Id id = 0; id < size(); ++id) {
    const std::optional<std::int64_t> value = number(id);
    order.emplace_back(!value, value.value_or(0), table_[id], id);
  }
  std::ranges::sort(order);
  Names sorted;
  std::vector<Id> new_id(size());
  for (const auto& [is_label, value, name, id] : order) new_id[id] = sorted.intern(name);
  *this = std::move(sorted);
  return new_id;
}

}  // namespace wireloom::tabular
