#include "wireloom/snn/server/data_root.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/error.h"
#include "wireloom/base/text.h"

namespace wireloom::snn::server {

namespace fs = std::filesystem;

DataRoot::DataRoot(const std::string& folder) {
  std::error_code error;
  root_ = fs::canonical(folder, error);
  if (error || !fs::is_directory(root_)) {
    throw UsageError(fmt::format("--data-root: {} is no folder", quote_excerpt(folder)));
  }
}

std::string DataRoot::resolve(const std::string& path) const {
  constexpr std::size_t kMaxPath = 4096;
  if (path.empty() || path.size() > kMaxPath || path.find('\0') != std::string::npos) {
    throw UsageError(fmt::format("{} is no path", quote_excerpt(path)));
  }
  std::error_code error;
  const fs::path place = fs::weakly_canonical(root_ / path, error);
  bool inside = !error && std::ranges::mismatch(root_, place).in1 == root_.end();
  // A link is left if it leads nowhere yet, or if ".." came after a folder that does not exist.
  for (fs::path part = place; inside && part != root_ && part.has_relative_path();
       part = part.parent_path()) {
    inside = !fs::is_symlink(part, error);
  }
  if (!inside) throw UsageError(fmt::format("{} is not under --data-root", quote_excerpt(path)));
  if (fs::is_other(place, error)) {
    throw UsageError(fmt::format("{} is neither a file nor a folder", quote_excerpt(path)));
  }
  return place;
}

}  // namespace wireloom::snn::server
