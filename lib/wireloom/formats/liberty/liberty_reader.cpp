#include <fmt/format.h>

#include "wireloom/formats/liberty/cell_reader.h"
#include "wireloom/formats/liberty/liberty.h"
#include "wireloom/formats/si_unit.h"

namespace wireloom::formats {
namespace {

// `name : "1ps"` or `name (1, ff)`, as a multiple of `ours`.
double liberty_unit(const LibertyText& source, const LibertyStatement& library,
                    std::string_view name, std::string_view symbol, double ours) {
  const LibertyStatement* attribute = library.find(name);
  if (attribute == nullptr) return 1;
  const std::string text = fmt::format("{}", fmt::join(attribute->values, ""));
  const std::optional<double> value = parse_si_unit(text, symbol);
  if (!value || *value < ours * 1e-6 || *value > ours * 1e6)
    source.fail(attribute->name, fmt::format("{} is no {}", quote_excerpt(text), name));
  return *value / ours;
}

chip::Thresholds read_thresholds(const LibertyText& source, const LibertyStatement& library,
                                 std::string_view edge) {
  chip::Thresholds thresholds;
  const auto read = [&](std::string_view name, double& share) {
    if (const auto percent = source.number(library, fmt::format("{}_threshold_pct_{}", name, edge)))
      share = *percent / 100;
  };
  read("slew_lower", thresholds.lower);
  read("slew_upper", thresholds.upper);
  read("input", thresholds.input);
  read("output", thresholds.output);
  const auto [lower, upper, input, output] = thresholds;
  if (lower < 0 || upper > 1 || upper - lower < 0.01 || std::min(input, output) <= 0 ||
      std::max(input, output) >= 1)
    source.fail(library.name, "thresholds must lie within 0 to 100, the lower below the upper");
  return thresholds;
}

chip::CellLibrary read_library_header(const LibertyText& source, const LibertyStatement& library) {
  chip::CellLibrary header{
      std::string(library.value()),
      source.name(),
      {liberty_unit(source, library, "time_unit", "s", 1e-9),
       liberty_unit(source, library, "capacitive_load_unit", "f", 1e-12),
       liberty_unit(source, library, "pulling_resistance_unit", "ohm", 1e3)},
      {read_thresholds(source, library, "rise"), read_thresholds(source, library, "fall")},
      source.number(library, "slew_derate_from_library").value_or(1)};
  if (header.slew_derate < 0.01 || header.slew_derate > 100)
    source.fail(library.text("slew_derate_from_library"), "expected a slew derate in 0.01..100");
  return header;
}

chip::Liberty read_library(const LibertyText& source, const LibertyStatement& library,
                           Monitor& monitor) {
  chip::Liberty liberty;
  LibertyScope scope{source,
                     liberty.libraries.emplace_back(read_library_header(source, library)).units};
  scope.default_capacitance = {source.number(library, "default_input_pin_cap").value_or(0),
                               source.number(library, "default_output_pin_cap").value_or(0),
                               source.number(library, "default_inout_pin_cap").value_or(0)};
  for (const LibertyStatement& part : library.body) {
    if (part.name == "lu_table_template") scope.templates[part.value()] = &part;
    if (part.name == "type") scope.bus_types[part.value()] = &part;
  }
  for (const LibertyStatement& part : library.body) {
    if (part.name != "cell" || !part.is_group) continue;
    const std::uint32_t id = liberty.cell_names.intern(part.value());
    liberty.cells.resize(liberty.cell_names.size());
    liberty.cells[id] = read_liberty_cell(scope, part);
  }
  scope.foreign_axes.warn(monitor, source.name(), "table",
                          "held at the first point of a variable that we do not know");
  scope.unknown_pins.warn(monitor, source.name(), "arc",
                          "left out, since there is no such related pin");
  scope.unknown_types.warn(monitor, source.name(), "arc",
                           "left out, since the timing_type is unknown");
  scope.without_tables.warn(monitor, source.name(), "arc",
                            "left out for want of cell_rise and cell_fall tables, in");
  return liberty;
}

}  // namespace

chip::Liberty read_liberty(InputFile file, Monitor& monitor) {
  const LibertyText source(std::move(file));
  std::vector<chip::Liberty> parts;
  for (const LibertyStatement& statement : source.statements()) {
    if (statement.name != "library" || !statement.is_group) {
      source.fail(statement.name,
                  fmt::format("expected a library group, found {}; is there a '}}' too many?",
                              quote_excerpt(statement.name)));
    }
    parts.push_back(read_library(source, statement, monitor));
  }
  if (parts.empty()) throw InputError({source.name()}, "there is no library group");
  return merge_liberty(std::move(parts), monitor);
}

chip::Liberty merge_liberty(std::vector<chip::Liberty> parts, Monitor& monitor) {
  chip::Liberty all;
  for (chip::Liberty& part : parts) {
    Tally repeated;
    for (std::uint32_t id = 0; id < part.cells.size(); ++id) {
      if (all.cell_names.intern(part.cell_names[id]) < all.cells.size()) {
        repeated.add(part.cell_names[id]);
      } else {
        all.cells.emplace_back(std::move(part.cells[id])).library += all.libraries.size();
      }
    }
    for (chip::CellLibrary& library : part.libraries) all.libraries.push_back(std::move(library));
    if (repeated.count() > 0)
      repeated.warn(monitor, all.libraries.back().file, "cell",
                    "taken from an earlier library; name only one corner");
  }
  return all;
}

}  // namespace wireloom::formats
