#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "wireloom/base/name_table.h"

namespace wireloom::tabular {

using Id = std::uint32_t;
constexpr Id kNoId = UINT32_MAX;

/// The states, actions or agents of a file, numbered densely whatever the file calls them.
/// "7", "+7" and "7.0" are one name; "007" is a label of its own.
class Names {
 public:
  /// "0", "1", and so on.
  static Names counting(Id count);

  Id intern(std::string_view name) {
    const Id number = small_number(name);
    return number < by_number_.size() && by_number_[number] != kNoId ? by_number_[number]
                                                                     : intern_new(name);
  }

  [[nodiscard]] std::optional<Id> find(std::string_view name) const;
  [[nodiscard]] std::string_view operator[](Id id) const { return table_[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(table_.size()); }

  /// The name as a whole number, if it is one.
  [[nodiscard]] std::optional<std::int64_t> number(Id id) const;

  /// Renumbers: whole numbers by value, then labels by their bytes. Returns each old id's new one.
  std::vector<Id> sort();

 private:
  // Most logs name things by small numbers, which need no hashing.
  static Id small_number(std::string_view name) {
    if (name.empty() || name.size() > 5 || (name[0] == '0' && name.size() > 1)) return kNoId;
    Id number = 0;
    for (const char c : name) {
      if (c < '0' || c > '9') return kNoId;
      number = 10 * number + (c - '0');
    }
    return number;
  }

  Id intern_new(std::string_view name);

  NameTable table_;
  std::vector<Id> by_number_;
};

}  // namespace wireloom::tabular
