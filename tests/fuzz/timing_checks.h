#pragma once

// What the targets for Liberty and SDC share.

#include <cmath>

#include "fuzz/chip_checks.h"
#include "support/sdc_design.h"
#include "wireloom/timing/gradient.h"
#include "wireloom/timing/report.h"

namespace wireloom::fuzz {

/// Whatever was read must be refused by the timer, or give finite figures and a report.
inline void check_timing(const chip::Chip& chip, const chip::Liberty& liberty,
                         const chip::Constraints& constraints, timing::Mode mode) {
  std::optional<timing::Graph> graph;
  try {
    if (!accepts([&] { graph.emplace(chip, liberty, constraints, mode); })) return;
  } catch (const UsageError&) {
    return;
  }
  timing::Timer timer(*graph);
  const timing::Summary summary = timer.run(chip.poses);
  if (!std::isfinite(summary.wns_ns + summary.tns_ns)) std::abort();
  for (const float weight : gradient(timer).weights) {
    if (!(weight >= 0)) std::abort();
  }
  OutputFile out = OutputFile::in_memory();
  write_report(out, timer, worst_paths(timer, 100));
}

/// The input's length chooses.
inline timing::Mode mode_for(std::size_t size) {
  return size % 2 == 0 ? timing::Mode::kAsBuilt : timing::Mode::kBuffered;
}

}  // namespace wireloom::fuzz
