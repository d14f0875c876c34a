#pragma once

#include "formats/chip_support.h"
#include "support/timing_designs.h"
#include "wireloom/flow/time_chip.h"
#include "wireloom/timing/report.h"

namespace wireloom::timing {

inline flow::Inputs inputs_of(const std::vector<std::string>& paths) {
  flow::ReadOptions options;
  options.paths = paths;
  options.for_timing = true;
  return flow::read_chip(options);
}

/// Of the last run.
inline testing::Slacks slacks_of(const Timer& timer) {
  OutputFile table = OutputFile::in_memory();
  write_slacks(table, timer);
  return testing::parse_slacks(table.text());
}

inline testing::Slacks slacks_without_wires(const std::vector<std::string>& paths) {
  const flow::Inputs inputs = inputs_of(paths);
  const Graph graph = flow::timing_graph(inputs, Mode::kAsBuilt);
  Timer timer(graph);
  timer.run_without_wires();
  return slacks_of(timer);
}

}  // namespace wireloom::timing
