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
};

}  // namespace wireloom::route
