#pragma once

#include "wireloom/convert/inputs.h"

namespace wireloom::convert {

/// Applies the user's patterns, and gives a class to the masters that state none. Bookshelf has no
/// masters, so there the patterns match the nodes.
void classify_masters(formats::Chip& chip, const ReadOptions& options, Monitor& monitor);

/// Makes the fixed macros that match a pattern movable, except those between the canvas and the
/// edge of the die: they are pads, whatever their class.
void free_macros(formats::Chip& chip, const std::vector<std::string>& patterns,
                 const Box& canvas_um, Monitor& monitor);

/// The height of the lowest row, else of the lowest site or cell; 0 if there is none.
double row_height_um(const formats::Chip& chip);

/// A flag's patterns, which remember whether they matched.
class Patterns {
 public:
  explicit Patterns(const std::vector<std::string>& patterns)
      : patterns_(patterns), used_(patterns.size(), false) {}

  bool match(std::string_view name);

  /// "--flag 'pattern' matches no NOUN" for each that never did.
  void warn_of_unused(Monitor& monitor, std::string_view flag, std::string_view noun) const;

 private:
  const std::vector<std::string>& patterns_;
  std::vector<bool> used_;
};

}  // namespace wireloom::convert
