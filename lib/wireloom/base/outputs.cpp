#include "wireloom/base/outputs.h"

#include <filesystem>

namespace wireloom {

OutputFile& Outputs::open(const std::string& path, FileKind kind) {
  return *results_.emplace_back(&files_.emplace_back(path, kind));
}

OutputFile* Outputs::open_side_file(const std::optional<std::string>& path) {
  if (!path) return nullptr;
  files_.emplace_back(*path).hold_back_errors();
  return side_files_.emplace_back(&files_.back());
}

void Outputs::discard(OutputFile* side_file) { std::erase(side_files_, side_file); }

void Outputs::commit(Monitor& monitor) {
  OutputFile::commit_all(results_);
  for (OutputFile* file : side_files_) write_side_file(monitor, [&] { file->commit(); });
}

bool is_stream(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  return path == "-" || path.starts_with("/dev/fd/") || path.starts_with("/dev/std") ||
         (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored));
}

}  // namespace wireloom
