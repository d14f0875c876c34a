#pragma once

#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::chip {

/// The die's own shape, as disjoint rectangles.
std::vector<Rect> die_rects(const Chip& chip);

/// Where macros may lie. A DEF does not state its core, so that is the outline of the rows. But a
/// flow cuts the rows away around the macros that it has placed, which leaves holes and notches.
class CoreOutline {
 public:
  explicit CoreOutline(const Chip& chip);

  [[nodiscard]] bool holds(const Rect& macro) const;

  /// Disjoint rectangles, in which a placer may put macros.
  [[nodiscard]] const std::vector<Rect>& room() const { return room_; }

  [[nodiscard]] bool rows_are_cut() const { return rows_are_cut_; }

 private:
  [[nodiscard]] bool is_clear_of_rows(const Rect& macro) const;

  std::vector<Rect> rows_;
  std::vector<Rect> inner_die_;  // Less the narrowest margin that the rows leave.
  std::vector<Rect> room_;
  Length slack_;
  bool rows_are_cut_ = false;
};

/// Positions that differ by no more are equal. Bookshelf's come with few decimals, or are scaled.
inline Length slack(const Chip& chip) { return chip.units_per_um > 0 ? 0 : kMicron / 10'000; }

}  // namespace wireloom::chip
