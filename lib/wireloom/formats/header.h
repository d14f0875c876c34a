#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/netlist/settings.h"

namespace wireloom::formats {

/// A line such as "HARD_MACROs : 133".
struct StatedCount {
  std::string_view key;
  std::size_t value;
  std::int64_t line;
};

/// What the comments at the top of a netlist or a .plc say.
struct Header {
  StatedSettings settings;
  std::vector<StatedCount> counts;
  std::optional<std::size_t> rows;          ///< How many the .plc was written with.
  std::vector<std::string> other_comments;  ///< Without "#" and blanks; the first thousand.

  /// Takes in one comment, without its "#". Throws an InputError if a setting is malformed.
  void read_comment(std::string_view comment, const Location& where);
};

/// The keys and values of the count lines, in the order in which they are written.
std::array<std::pair<std::string_view, std::size_t>, 8> named_counts(const NodeCounts& counts);

/// The comment that records the origin, or nothing.
std::string origin_line(const Settings& settings);

}  // namespace wireloom::formats
