#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "wireloom/base/run_files.h"

namespace wireloom::rl {

/// A file that grows while others read it.
class LogFile {
 public:
  /// Creates it, or keeps its first `kept` bytes.
  LogFile(std::string path, std::uint64_t kept);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  void append(std::string_view bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  FileClaim claim_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace wireloom::rl
