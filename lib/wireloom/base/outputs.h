#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/base/output_file.h"

namespace wireloom {

/// The files that one run writes.
class Outputs {
 public:
  /// A part of the result. The parts belong together, so all of them appear or none does.
  OutputFile& open(const std::string& path, FileKind kind = FileKind::kOther);

  /// The same, or null without a path.
  OutputFile* open(const std::optional<std::string>& path, FileKind kind = FileKind::kOther) {
    return path ? &open(*path, kind) : nullptr;
  }

  /// A picture, a table of details or the like, whose failure does not hold back the result. Null
  /// without a path.
  OutputFile* open_side_file(const std::optional<std::string>& path);

  /// Leaves an older file of that name as it is.
  void discard(OutputFile* side_file);

  void commit(Monitor& monitor);

 private:
  std::deque<OutputFile> files_;
  std::vector<OutputFile*> results_;
  std::vector<OutputFile*> side_files_;
};

/// Whether `path` is written directly, as a pipe or a device is, and so has nothing beside it.
bool is_stream(const std::string& path);

}  // namespace wireloom
