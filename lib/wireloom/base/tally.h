#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/base/monitor.h"
#include "wireloom/base/text.h"

namespace wireloom {

/// Counts the cases of one oddity and keeps the first few names, for a single message.
class Tally {
 public:
  void add(std::string_view name) {
    if (++count_ <= 3) first_.push_back(quote_excerpt(name));
  }

  [[nodiscard]] std::size_t count() const { return count_; }

  /// "file: 5 NOUNs FAULT: 'a', 'b', 'c' and 2 more", if there are any.
  void warn(Monitor& monitor, const std::string& file, std::string_view noun,
            std::string_view fault) const {
    if (count_ == 0) return;
    monitor.warn(
        at_location({file}, fmt::format("{} {}: {}", counted(count_, noun), fault, names())));
  }

  /// "'a', 'b', 'c' and 2 more".
  [[nodiscard]] std::string names() const { return list_some(first_, count_); }

 private:
  std::size_t count_ = 0;
  std::vector<std::string> first_;
};

}  // namespace wireloom
