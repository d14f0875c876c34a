#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"
#include "wireloom/snn/report/statistics.h"

namespace wireloom::snn::report {

struct Options {
  std::vector<SenderRange> ranges = {};  ///< In place of those that the file names.
  std::optional<double> start_ms = {};
  std::optional<double> stop_ms = {};
  std::optional<double> dt_ms = {};
  double bin_ms = 2;
  bool allow_partial = false;
  bool draw = false;
  OutputFile* bold = nullptr;  ///< Gets a dtb::BoldTable, with the next two.
  int overlap = 2;
  std::int64_t scan_ms = 800;
};

struct Report {
  Census census;
  double start_ms = 0;
  double end_ms = 0;
  Figures figures = {};
  std::string svg = {};
  bool finished = true;  ///< False for a run that stopped early.

  void write_populations(OutputFile& out) const;
  void write_neurons(OutputFile& out) const;
  void add_to(Json& json) const;
};

/// Of one file of snn-run, which is streamed, or of any number of other files, which are sorted
/// in memory. `paths` are opened one at a time.
Report analyse(const std::vector<std::string>& paths, const Options& options,
               Monitor& monitor = Monitor::silent());

}  // namespace wireloom::snn::report
