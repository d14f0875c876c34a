#pragma once

#include <map>

#include "wireloom/base/tally.h"
#include "wireloom/chip/liberty.h"
#include "wireloom/formats/liberty/syntax.h"

namespace wireloom::formats {

/// What a library says for all its cells.
struct LibertyScope {
  const LibertyText& source;
  chip::Units units;
  /// By Direction.
  std::array<double, 3> default_capacitance = {};
  std::map<std::string_view, const LibertyStatement*> templates = {};
  std::map<std::string_view, const LibertyStatement*> bus_types = {};
  Tally foreign_axes = {};  ///< Variables of tables that we hold at their first point.
  Tally unknown_pins = {};
  Tally unknown_types = {};
  Tally without_tables = {};  ///< Arcs of another delay model, by their cells.
};

/// An empty one if `timing` has no group of that name.
chip::Table read_liberty_table(LibertyScope& scope, const LibertyStatement& timing,
                               std::string_view name);

chip::Cell read_liberty_cell(LibertyScope& scope, const LibertyStatement& group);

}  // namespace wireloom::formats
