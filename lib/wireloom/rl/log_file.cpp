#include "wireloom/rl/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "wireloom/base/error.h"

namespace wireloom::rl {

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw_file_error(path, "create", error.value());
}

LogFile::LogFile(std::string path, std::uint64_t kept)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_file_error(path_, "write", errno);
  size_ = std::min<std::uint64_t>(kept, lseek(descriptor_, 0, SEEK_END));
  if (ftruncate(descriptor_, static_cast<off_t>(size_)) != 0) {
    const int error = errno;
    close(descriptor_);
    throw_file_error(path_, "write", error);
  }
}

LogFile::~LogFile() { close(descriptor_); }

void LogFile::append(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_file_error(path_, "write", errno);
    if (count > 0) bytes.remove_prefix(count);
  }
}

}  // namespace wireloom::rl
