#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/chip/geometry.h"

namespace wireloom::chip {

/// Finds the rectangles that overlap another, through a grid of about one bin for each.
class RectIndex {
 public:
  explicit RectIndex(std::vector<Rect> rects = {});

  [[nodiscard]] const Rect& operator[](std::uint32_t id) const { return rects_[id]; }
  [[nodiscard]] const std::vector<Rect>& rects() const { return rects_; }

  /// Calls `visit(id)` once for each that shares area with `window`, until that returns true.
  /// Returns whether it did.
  template <typename Visit>
  bool any(const Rect& window, const Visit& visit) const {
    if (!overlap(window, bounds_)) return false;
    const Rect range = bins_of(window);
    for (Length row = range.y0; row <= range.y1; ++row) {
      for (Length column = range.x0; column <= range.x1; ++column) {
        const Xy low = bounds_.low() + Xy{column * bin_.x, row * bin_.y};
        const Length bin = row * bins_.x + column;
        for (std::size_t i = start_[bin]; i < start_[bin + 1]; ++i) {
          // A pair is visited in the bin that holds the corner of what it shares.
          const Rect shared = intersection(rects_[ids_[i]], window);
          if (!shared.empty() && shared.x0 >= low.x && shared.y0 >= low.y && visit(ids_[i]))
            return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool overlaps(const Rect& window) const {
    return any(window, [](std::uint32_t) { return true; });
  }

  template <typename Visit>
  void for_each(const Rect& window, const Visit& visit) const {
    any(window, [&](std::uint32_t id) {
      visit(id);
      return false;
    });
  }

 private:
  /// The first and last column and row.
  [[nodiscard]] Rect bins_of(const Rect& rect) const;

  std::vector<Rect> rects_;
  Rect bounds_;
  Xy bins_ = {1, 1};
  Xy bin_ = {1, 1};
  std::vector<std::size_t> start_;
  std::vector<std::uint32_t> ids_;
};

}  // namespace wireloom::chip
