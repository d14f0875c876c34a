#include "wireloom/rl/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "wireloom/base/error.h"
#include "wireloom/base/output_file.h"

namespace wireloom::rl {

LogFile::LogFile(std::string path, std::uint64_t kept)
    : claim_(std::move(path)),
      descriptor_(open(claim_.path().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_file_error(claim_.path(), "write", errno);
  size_ = std::min<std::uint64_t>(kept, lseek(descriptor_, 0, SEEK_END));
  if (ftruncate(descriptor_, static_cast<off_t>(size_)) != 0) {
    const int error = errno;
    close(descriptor_);
    throw_file_error(claim_.path(), "write", error);
  }
}

LogFile::~LogFile() { close(descriptor_); }

void LogFile::append(std::string_view bytes) {
  size_ += bytes.size();
  write_all(descriptor_, bytes, claim_.path());
}

}  // namespace wireloom::rl
