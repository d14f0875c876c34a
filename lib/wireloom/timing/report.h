#pragma once

#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"
#include "wireloom/timing/paths.h"

// What people and scripts read of a timer's last run.

namespace wireloom::timing {

/// The format of timing_figures().
constexpr int kFiguresVersion = 1;

/// The least period of each clock at which the paths that it captures would pass, if all clocks
/// changed in proportion and all delays stayed. Nothing for a clock that captures none.
std::vector<std::optional<double>> least_periods_ns(const Timer& timer);

/// As OpenSTA names them, sorted.
std::vector<std::string> unconstrained_endpoints(const Timer& timer);

/// The keys that chip-time(1) lists, but for the paths. `wires` says how the timer ran.
Json timing_figures(const Timer& timer, std::string_view wires);

Json paths_json(const Graph& graph, std::span<const Path> paths);

/// A row for each endpoint, sorted by name.
void write_slacks(OutputFile& out, const Timer& timer);

/// The paths, a histogram of the slacks, the clocks and the totals, as text.
void write_report(OutputFile& out, const Timer& timer, std::span<const Path> paths);

/// One line.
std::string describe(const Summary& summary);

}  // namespace wireloom::timing
