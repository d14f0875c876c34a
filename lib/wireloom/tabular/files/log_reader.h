#pragma once

#include <span>
#include <string>

#include "wireloom/tabular/files/log_file.h"

namespace wireloom::tabular {

/// Reads one log from any number of files, in any of the formats of wireloom-tabular(5).
class LogReader {
 public:
  explicit LogReader(LogOptions options = {}, Monitor& monitor = Monitor::silent());

  void add(InputFile file);

  /// A file, or the folder of a Minari data set.
  void add(const std::string& path);

  /// What has been read so far.
  LoggedRows& rows() { return logged_; }

  [[nodiscard]] bool names_agents() const { return agents_are_named_; }

  /// The rows that lack nothing.
  Log finish() &&;

 private:
  void leave_out_incomplete_rows();
  void group_rows_by_agent();
  void separate_states();

  LogOptions options_;
  Monitor& monitor_;
  LoggedRows logged_;
  Log log_;
  std::size_t files_ = 0;
  bool agents_are_named_ = false;
};

/// The episodes of some files, for judging a policy. With `agent`, only that one's, if the files
/// name agents.
LoggedRows read_episodes(std::span<const std::string> paths, LogOptions options,
                         const std::optional<std::string>& agent, Monitor& monitor);

/// A log of one file.
Log read_log(InputFile file, const LogOptions& options = {}, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
