#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "wireloom/chip/geometry.h"

namespace wireloom::route {

/// A square of the routing grid.
struct Gcell {
  std::uint16_t x = 0;
  std::uint16_t y = 0;

  auto operator<=>(const Gcell&) const = default;
};

/// The gcells from `low` to `high`, both included.
struct GcellBox {
  Gcell low;
  Gcell high;

  static GcellBox around(Gcell a, Gcell b) {
    return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
  }
  void extend(Gcell cell) { *this = {around(low, cell).low, around(high, cell).high}; }

  /// In edges, so 0 for a single gcell.
  [[nodiscard]] int width() const { return high.x - low.x; }
  [[nodiscard]] int height() const { return high.y - low.y; }
};

inline bool meet(GcellBox a, GcellBox b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y;
}

/// The two must meet.
inline GcellBox intersection(GcellBox a, GcellBox b) {
  return {GcellBox::around(a.low, b.low).high, GcellBox::around(a.high, b.high).low};
}

/// Gcells from the die's lower left corner. The last column and row take in what remains of it.
struct Grid {
  chip::Rect die;
  chip::Length side = 1;
  int columns = 1;
  int rows = 1;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(columns) * rows; }

  /// Maps are stored row by row.
  [[nodiscard]] std::uint32_t index(Gcell cell) const { return cell.y * columns + cell.x; }
  [[nodiscard]] Gcell cell(std::uint32_t index) const {
    return {static_cast<std::uint16_t>(index % columns),
            static_cast<std::uint16_t>(index / columns)};
  }

  /// Each gcell owns the edges to its right and upper neighbour. Those that would leave the grid
  /// have a number, but neither capacity nor demand.
  [[nodiscard]] static std::uint32_t edge(std::uint32_t index, bool vertical) {
    return 2 * index + (vertical ? 1 : 0);
  }
  [[nodiscard]] std::size_t edge_count() const { return 2 * size(); }

  /// The nearest one, for a point outside the die.
  [[nodiscard]] Gcell cell_at(chip::Xy point) const {
    const auto along = [&](chip::Length offset, int count) {
      return static_cast<std::uint16_t>(std::clamp<chip::Length>(offset / side, 0, count - 1));
    };
    return {along(point.x - die.x0, columns), along(point.y - die.y0, rows)};
  }

  /// Where wires are taken to run: half a side from the gcell's lower left corner.
  [[nodiscard]] chip::Xy centre(Gcell cell) const {
    return rect(cell).low() + chip::Xy{side, side}.half();
  }

  [[nodiscard]] chip::Rect rect(Gcell cell) const {
    const chip::Xy low = die.low() + chip::Xy{cell.x * side, cell.y * side};
    return {low.x, low.y, cell.x + 1 == columns ? die.x1 : low.x + side,
            cell.y + 1 == rows ? die.y1 : low.y + side};
  }
  [[nodiscard]] chip::Rect rect(GcellBox box) const { return hull(rect(box.low), rect(box.high)); }

  [[nodiscard]] GcellBox grown(GcellBox box, int by) const {
    const auto moved = [&](Gcell cell, int step) {
      return Gcell{static_cast<std::uint16_t>(std::clamp(cell.x + step, 0, columns - 1)),
                   static_cast<std::uint16_t>(std::clamp(cell.y + step, 0, rows - 1))};
    };
    return {moved(box.low, -by), moved(box.high, by)};
  }
};

}  // namespace wireloom::route
