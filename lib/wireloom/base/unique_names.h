#pragma once

#include <fmt/format.h>

#include <map>

#include "wireloom/base/name_table.h"

namespace wireloom {

/// Hands out names, adding "~2", "~3" and so on to one that is taken.
class UniqueNames {
 public:
  /// The view lasts until the next call.
  std::string_view take(std::string_view wanted) {
    const std::size_t fresh = taken_.size();
    const std::uint32_t first = taken_.intern(wanted);
    std::uint32_t id = first;
    while (id != fresh) id = taken_.intern(fmt::format("{}~{}", wanted, ++suffixes_[first] + 1));
    return taken_[id];
  }

  /// The names in the order in which they were taken.
  NameTable release() { return std::move(taken_); }

 private:
  NameTable taken_;
  std::map<std::uint32_t, std::size_t> suffixes_;
};

}  // namespace wireloom
