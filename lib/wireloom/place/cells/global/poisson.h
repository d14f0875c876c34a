#pragma once

#include <memory>
#include <span>
#include <vector>

#include "wireloom/netlist/settings.h"
#include "wireloom/place/cells/global/vec2.h"

namespace wireloom::place {

/// The first `count` unit vectors, when a quarter turn has `steps` steps.
std::vector<Vec2> quarter_turns(std::size_t steps, std::size_t count);

/// The electric field of a charge density on a grid whose walls nothing crosses, by cosine
/// transforms (Lu et al., ePlace, 2015). Maps are indexed by `row * stride() + column`.
class PoissonSolver {
 public:
  /// The least count, from `wanted` on, that is even and transforms fast.
  static int good_count(int wanted);

  /// Both counts must be even. `bin` is the size of one bin.
  PoissonSolver(GridSize bins, Size bin, int threads);
  ~PoissonSolver();

  /// Leaves room after each row for a kernel to overshoot.
  [[nodiscard]] int stride() const { return bins_.columns + kPadding; }

  [[nodiscard]] const std::vector<float>& frequencies_x() const { return frequency_x_; }
  [[nodiscard]] const std::vector<float>& frequencies_y() const { return frequency_y_; }

  /// Overwrites `density`. The field points away from charge.
  void solve(std::span<float> density, std::span<Vec2> field);

 private:
  static constexpr int kPadding = 6;
  class LineTransform;

  void solve_columns(int first, std::span<const float> density, std::span<Vec2> field, int worker);

  GridSize bins_;
  int threads_;
  std::vector<float> frequency_x_;
  std::vector<float> frequency_y_;
  std::vector<LineTransform> along_x_;  // By worker.
  std::vector<LineTransform> along_y_;
};

}  // namespace wireloom::place
