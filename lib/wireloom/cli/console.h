#pragma once

#include <mutex>
#include <set>
#include <string>

#include "wireloom/base/json.h"
#include "wireloom/base/monitor.h"

namespace wireloom::cli {

/// A tool's messages on standard error, and its signals.
class Console : public Monitor {
 public:
  explicit Console(std::string tool);

  /// Drops notes, warnings and progress, but not errors.
  void set_quiet(bool quiet) { quiet_ = quiet; }

  void error(std::string_view message);
  void warn(std::string_view message) override;
  void note(std::string_view message) override;

  /// Says so once, and the run then ends with the status of a SystemError.
  void side_file_failed(const SystemError& failure) override;
  [[nodiscard]] bool has_failed() const { return !failures_.empty(); }

  /// One line that rewrites itself on a terminal; a plain line each minute in a log.
  void progress(double done, std::string_view status) override;
  void end_progress();

  /// From now on SIGINT and SIGTERM set stop_requested() instead of ending the process.
  static void catch_interrupts();
  [[nodiscard]] static int caught_signal();
  [[nodiscard]] bool stop_requested() const override { return caught_signal() != 0; }

  void input_read(std::string_view name, std::string_view hash) override;
  [[nodiscard]] const Json& inputs() const { return inputs_; }

 private:
  void print_line(std::string_view label, std::string_view message);
  void erase_progress();

  std::string tool_;
  bool terminal_;
  bool quiet_ = false;
  std::mutex mutex_;  // Guards standard error and all below.
  std::set<std::string> failures_;
  Json inputs_ = Json::array();
  Stopwatch clock_;
  double shown_at_s_ = 0;
  double task_start_s_ = 0;
  double last_done_ = 2;  // Progress that goes back marks a new task.
  bool progress_visible_ = false;
};

}  // namespace wireloom::cli
