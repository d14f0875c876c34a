#pragma once

#include <functional>
#include <string>

#include "wireloom/base/run_files.h"

namespace wireloom {

/// A lock file that keeps a second job from a checkpoint, also on another machine if the file
/// system allows. The system releases it when its holder dies.
class JobLock {
 public:
  /// Throws a UsageError with `refusal` if another job holds it.
  JobLock(std::string path, const std::string& refusal);
  JobLock(const JobLock&) = delete;
  JobLock& operator=(const JobLock&) = delete;
  ~JobLock();

  [[nodiscard]] static bool is_held(const std::string& path);

 private:
  bool try_lock();

  std::string path_;
  int descriptor_ = -1;
};

/// A job's hold on the checkpoint that it writes again and again, through OutputFile(claim).
struct CheckpointHold {
  /// Throws a UsageError if `path` cannot be a regular file, or another job holds it.
  explicit CheckpointHold(const std::string& path);

  FileClaim claim;
  FileClaim lock_claim;
  JobLock lock;
};

/// Calls `take` until it succeeds, for up to a second: a job that was just killed takes a moment
/// to let go of its files.
bool wait_for_ending_job(const std::function<bool()>& take);

}  // namespace wireloom
