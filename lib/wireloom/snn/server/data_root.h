#pragma once

#include <filesystem>
#include <string>

namespace wireloom::snn::server {

/// The folder to which clients' paths are confined.
class DataRoot {
 public:
  explicit DataRoot(const std::string& folder);

  /// The real place of `path`, which is relative to the root or absolute, and need not exist.
  /// Throws a UsageError if it leads out of the root, by links too, or is neither a folder nor a
  /// regular file.
  [[nodiscard]] std::string resolve(const std::string& path) const;

 private:
  std::filesystem::path root_;
};

}  // namespace wireloom::snn::server
