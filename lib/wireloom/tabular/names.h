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

  Id intern(std::string_view name);

  [[nodiscard]] std::optional<Id> find(std::string_view name) const;
  [[nodiscard]] std::string_view operator[](Id id) const { return table_[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(table_.size()); }

  /// The name as a whole number, if it is one.
  [[nodiscard]] std::optional<std::int64_t> number(Id id) const;

  /// Each name as a cell of a table.
  [[nodiscard]] StringList cells(char separator = '\t') const;

  /// Renumbers: whole numbers by value, then labels by their bytes. Returns each old id's new one.
  std::vector<Id> sort();

 private:
  NameTable table_;
};

}  // namespace wireloom::tabular
