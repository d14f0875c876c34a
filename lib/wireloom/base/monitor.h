#pragma once

#include <chrono>
#include <string_view>

#include "wireloom/base/error.h"

namespace wireloom {

/// How the library, which never prints, talks to whoever runs it. This base class ignores
/// all messages. Any thread may call any method.
class Monitor {
 public:
  virtual ~Monitor() = default;

  /// Something is odd, and the result may not be what the user wants.
  virtual void warn(std::string_view /*message*/) {}

  /// Something worth knowing, such as a summary.
  virtual void note(std::string_view /*message*/) {}

  /// A side file, such as a checkpoint, could not be written. A tool still writes its result, and
  /// then fails; by default the work ends here.
  virtual void side_file_failed(const SystemError& error) { throw error; }

  /// `done` runs from 0 to 1. Cheap enough to call a hundred times a second.
  virtual void progress(double /*done*/, std::string_view /*status*/) {}

  /// True once the user wants the work to end early with the best result so far.
  [[nodiscard]] virtual bool stop_requested() const { return false; }

  /// An input has been read to its end.
  virtual void input_read(std::string_view /*name*/, std::string_view /*hash*/) {}

  /// The shared monitor that ignores everything.
  static Monitor& silent() {
    static Monitor monitor;
    return monitor;
  }
};

/// Runs `write`, whose failure must not cost the run its result.
template <typename Write>
void write_side_file(Monitor& monitor, const Write& write) {
  try {
    write();
  } catch (const SystemError& error) {
    monitor.side_file_failed(error);
  } catch (const UsageError& error) {  // Its folder has gone, or been closed to us.
    monitor.side_file_failed(SystemError(error.what()));
  }
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace wireloom
