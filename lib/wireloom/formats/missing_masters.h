#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "wireloom/base/error.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {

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
