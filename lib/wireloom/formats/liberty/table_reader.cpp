#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "wireloom/formats/liberty/cell_reader.h"
#include "wireloom/formats/liberty/liberty.h"

namespace wireloom::formats {
namespace {

// One that the table lacks has two points and does not move through the values.
struct TableAxis {
  std::vector<float> points = {0, 1};
  std::size_t stride = 0;
};

// A millisecond or a microfarad: beyond any cell, and small enough for sums in floats.
constexpr double kLargestTableNumber = 1e6;

std::vector<float> scaled_numbers(const LibertyText& source, const LibertyStatement& list,
                                  double scale) {
  std::vector<float> numbers = source.numbers(list);
  for (float& number : numbers)
    number = std::clamp(number * scale, -kLargestTableNumber, kLargestTableNumber);
  return numbers;
}

std::vector<float> read_axis(const LibertyText& source, const LibertyStatement& index,
                             double scale) {
  constexpr float kLeastStep = 1e-12F;
  std::vector<float> points = scaled_numbers(source, index, scale);
  if (points.empty() || points.size() > kMaxLibertyAxis)
    source.fail(index.name,
                fmt::format("expected 1 to {} points, found {}", kMaxLibertyAxis, points.size()));
  if (std::ranges::adjacent_find(points, [](float a, float b) { return b - a < kLeastStep; }) !=
      points.end())
    source.fail(index.name, "the points of an index must ascend");
  return points;
}

}  // namespace

chip::Table read_liberty_table(LibertyScope& scope, const LibertyStatement& timing,
                               std::string_view name) {
  const LibertyText& source = scope.source;
  const LibertyStatement* group = timing.find(name);
  if (group == nullptr) return {};
  const auto found = scope.templates.find(group->value());
  const LibertyStatement* pattern = found != scope.templates.end() ? found->second : nullptr;
  if (pattern == nullptr && group->value() != "scalar" && !group->value().empty())
    source.fail(group->name, "no lu_table_template is named " + quote_excerpt(group->value()));

  TableAxis rows;
  TableAxis columns;
  std::size_t count = 1;
  constexpr std::array<std::array<std::string_view, 2>, 3> kFastestFirst = {
      {{"variable_3", "index_3"}, {"variable_2", "index_2"}, {"variable_1", "index_1"}}};
  for (const auto& [variable_key, index_key] : kFastestFirst) {
    const std::string_view variable = pattern != nullptr ? pattern->text(variable_key) : "";
    if (variable.empty()) continue;
    const LibertyStatement* index = group->find(index_key);
    if (index == nullptr) index = pattern->find(index_key);
    if (index == nullptr) source.fail(group->name, fmt::format("the table has no {}", index_key));
    const bool is_load = variable == "total_output_net_capacitance";
    TableAxis axis{read_axis(source, *index, is_load ? scope.units.pf : scope.units.ns), count};
    count *= axis.points.size();
    if (axis.points.size() == 1) continue;
    if (is_load ? !name.ends_with("constraint") : variable == "constrained_pin_transition") {
      columns = std::move(axis);
    } else if (variable == "input_net_transition" || variable == "input_transition_time" ||
               variable == "related_pin_transition") {
      rows = std::move(axis);
    } else {
      scope.foreign_axes.add(variable);
    }
  }

  const LibertyStatement* list = group->find("values");
  if (list == nullptr) source.fail(group->name, "the table has no values");
  const std::vector<float> values = scaled_numbers(source, *list, scope.units.ns);
  if (values.size() != count) {
    source.fail(list->name, fmt::format("the indices ask for {}, but there are {}",
                                        counted(count, "value"), values.size()));
  }
  chip::Table table{std::move(rows.points), std::move(columns.points), {}};
  table.values.reserve(table.rows.size() * table.columns.size());
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (std::size_t column = 0; column < table.columns.size(); ++column)
      table.values.push_back(values[row * rows.stride + column * columns.stride]);
  }
  return table;
}

}  // namespace wireloom::formats
