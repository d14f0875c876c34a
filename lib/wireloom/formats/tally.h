#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/base/monitor.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {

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
    monitor.warn(at_location(
        {file}, fmt::format("{} {}: {}", counted(count_, noun), fault, list_some(first_, count_))));
  }

 private:
  std::size_t count_ = 0;
  std::vector<std::string> first_;
};

/// The masters that a design uses and no LEF defines, for one error that names them all.
class MissingMasters {
 public:
  void add(std::string_view master, const Location& where, std::size_t instances = 1) {
    if (counts_.empty()) first_ = where;
    counts_[std::string(master)] += instances;
  }

  void throw_if_any() const {
    if (counts_.empty()) return;
    std::string list;
    for (const auto& [master, count] : counts_) {
      list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", quote_excerpt(master),
                          counted(count, "instance"));
    }
    throw InputError(first_,
                     fmt::format("no LEF defines {}; add the missing files with --lef", list));
  }

 private:
  Location first_;
  std::map<std::string, std::size_t> counts_;
};

}  // namespace wireloom::formats
