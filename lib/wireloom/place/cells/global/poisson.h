#pragma once

#include <span>
#include <vector>

#include "wireloom/netlist/settings.h"
#include "wireloom/place/cells/global/line_transform.h"

namespace wireloom::place {

/// The electric field of a charge density on a grid whose walls nothing crosses, by cosine
/// transforms (Lu et al., ePlace, 2015). Maps are indexed by `row * stride() + column`.
class PoissonSolver {
 public:
  /// The least count, from `wanted` on, that is even and transforms fast.
  static int good_count(int wanted);

  /// Both counts must be even. `bin` is the size of one bin.
  PoissonSolver(GridSize bins, Size bin, int threads);

  /// Leaves room after each row for a kernel to overshoot.
  [[nodiscard]] int stride() const { return bins_.columns + kPadding; }

  [[nodiscard]] const std::vector<float>& frequencies_x() const { return frequency_x_; }
  [[nodiscard]] const std::vector<float>& frequencies_y() const { return frequency_y_; }

  /// The field points away from charge.
  void solve(std::span<const float> density, std::span<Vec2> field);

 private:
  static constexpr int kPadding = 6;

  void analyse_columns(int first, std::span<const float> density, LineTransform& transform);
  void solve_rows(int first, LineTransform& transform);
  void synthesise_columns(int first, std::span<Vec2> field, LineTransform& transform);

  GridSize bins_;
  int threads_;
  std::vector<float> frequency_x_;
  std::vector<float> frequency_y_;
  std::vector<LineTransform> along_x_;  // By worker.
  std::vector<LineTransform> along_y_;
  std::vector<Lanes> by_rows_;     // For each band of twice the lanes of rows, all columns.
  std::vector<Lanes> by_columns_;  // For each band of one lane of columns, all rows.
};

}  // namespace wireloom::place
