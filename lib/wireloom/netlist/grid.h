#pragma once

#include <algorithm>
#include <cmath>

#include "wireloom/netlist/settings.h"

namespace wireloom {

/// One axis of a grid over the canvas.
struct GridAxis {
  int count;
  double pitch_um;

  /// Clamped into the grid. A point on a line belongs to the higher cell; multiplying by a
  /// reciprocal instead of dividing would get that wrong.
  [[nodiscard]] constexpr int index_of(double position_um) const {
    return static_cast<int>(std::min(std::max(0.0, position_um / pitch_um), count - 1.0));
  }

  /// How much of [low, high] lies in cell `index`.
  [[nodiscard]] constexpr double overlap_um(int index, double low_um, double high_um) const {
    return std::max(0.0,
                    std::min(high_um, (index + 1) * pitch_um) - std::max(low_um, index * pitch_um));
  }

  [[nodiscard]] constexpr double centre_um(int index) const { return (index + 0.5) * pitch_um; }
};

/// A grid of about `cells` square cells, with `fewest` to `most` along each side.
inline GridSize square_grid(Size canvas_um, double cells, int fewest, int most) {
  const double side_um = std::sqrt(canvas_um.area() / std::max(cells, 1.0));
  const auto count = [&](double um) {
    return static_cast<int>(std::clamp<double>(um / side_um, fewest, most));
  };
  return {count(canvas_um.width), count(canvas_um.height)};
}

/// Row 0 is at the bottom, and cell (column, row) has the index row * columns + column.
struct Grid {
  GridAxis x;
  GridAxis y;

  constexpr Grid(Size canvas_um, GridSize size)
      : x{size.columns, canvas_um.width / size.columns},
        y{size.rows, canvas_um.height / size.rows} {}

  [[nodiscard]] constexpr int cells() const { return x.count * y.count; }
  [[nodiscard]] constexpr double cell_area_um2() const { return x.pitch_um * y.pitch_um; }
  [[nodiscard]] constexpr int cell_of(Point point_um) const {
    return y.index_of(point_um.y) * x.count + x.index_of(point_um.x);
  }

  /// Calls `visit(cell, share)` with the share of each cell's area that the box covers.
  template <typename Visit>
  constexpr void for_each_covered(const Box& box_um, Visit visit) const {
    const int first_column = x.index_of(box_um.x0);
    const int last_column = x.index_of(box_um.x1);
    const int last_row = y.index_of(box_um.y1);
    for (int row = y.index_of(box_um.y0); row <= last_row; ++row) {
      const double share_per_um = y.overlap_um(row, box_um.y0, box_um.y1) / cell_area_um2();
      for (int column = first_column; column <= last_column; ++column) {
        visit(row * x.count + column, share_per_um * x.overlap_um(column, box_um.x0, box_um.x1));
      }
    }
  }
};

}  // namespace wireloom
