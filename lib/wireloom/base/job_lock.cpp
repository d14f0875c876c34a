#include "wireloom/base/job_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "wireloom/base/error.h"
#include "wireloom/base/monitor.h"
#include "wireloom/base/output_file.h"

namespace wireloom {
namespace {

std::string lock_beside(const FileClaim& checkpoint) {
  if (checkpoint.target().empty()) throw UsageError("a checkpoint must be a regular file");
  const OutputFile trial(checkpoint);  // So that a bad path fails before the work.
  return checkpoint.target() + ".lock";
}

}  // namespace

JobLock::JobLock(std::string path, const std::string& refusal) : path_(std::move(path)) {
  if (!wait_for_ending_job([&] { return try_lock(); })) throw UsageError(refusal);
}

bool JobLock::try_lock() {
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw_file_error(path_, "write", errno);
  // Some cluster file systems have no locks, which is no reason not to run.
  const bool taken = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  struct stat file {};
  // Its last holder may have removed it since we opened it.
  if (taken && fstat(descriptor_, &file) == 0 && file.st_nlink > 0) return true;
  close(descriptor_);
  return false;
}

JobLock::~JobLock() {
  if (lseek(descriptor_, 0, SEEK_END) == 0) unlink(path_.c_str());  // Else it is the user's file.
  close(descriptor_);
}

bool JobLock::is_held(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool held = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return held;
}

CheckpointHold::CheckpointHold(const std::string& path)
    : claim(path, FileKind::kCheckpoint),
      lock_claim(lock_beside(claim)),
      lock(lock_claim.path(),
           at_location({path}, "a running job writes this checkpoint; choose another name")) {}

bool wait_for_ending_job(const std::function<bool()>& take) {
  for (const Stopwatch clock; !take();) {
    if (clock.seconds() > 1) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace wireloom
