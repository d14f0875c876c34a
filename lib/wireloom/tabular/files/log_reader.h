#pragma once

#include <optional>

#include "wireloom/base/input_file.h"
#include "wireloom/tabular/log.h"

namespace wireloom::tabular {

struct LogOptions {
  bool multi_agent = false;          ///< By the `agent` column, or else an agent for each file.
  std::optional<Id> equal_agents{};  ///< Cut the rows into so many agents instead.
  std::optional<Id> actions{};       ///< The actions are 0 to this, less one, logged or not.
};

/// Reads one log from any number of files: SwiftRL's, or tables with named columns.
class LogReader {
 public:
  static constexpr std::size_t kMaxRows = 2'000'000'000;

  explicit LogReader(LogOptions options = {}, Monitor& monitor = Monitor::silent());

  void add(InputFile file);
  Log finish() &&;

 private:
  void group_rows_by_agent();
  void separate_states();

  LogOptions options_;
  Monitor& monitor_;
  Log log_;
  std::vector<Id> agent_of_row_;
  std::size_t files_ = 0;
  bool agents_are_named_ = false;
};

/// A log of one file.
Log read_log(InputFile file, const LogOptions& options = {}, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
