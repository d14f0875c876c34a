#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/random.h"
#include "wireloom/place/cells/global/kernels.h"
#include "wireloom/place/cells/global/poisson.h"
#include "wireloom/place/cells/problem.h"

namespace wireloom::place {

/// The share of the free room that the objects need, solid ones counting as taken room. It is
/// above 1, or infinite, if they do not fit.
double utilisation(const CellProblem& problem);

/// Bins that hold about one typical object each at the target density.
GridSize default_bins(const CellProblem& problem, double density);

/// Objects as charges that repel each other. After the problem's objects come fillers, which take
/// up the room that the target density leaves, so that the objects may stay together. Positions
/// count from the region's corner in units of unit_um(), in which a bin's area is 1.
class DensityField {
 public:
  /// Both counts of `bins` must be even.
  DensityField(const CellProblem& problem, GridSize bins, double density, int threads);

  [[nodiscard]] double unit_um() const { return unit_um_; }
  [[nodiscard]] std::size_t charge_count() const { return charges_.size(); }
  [[nodiscard]] float charge(std::size_t i) const { return charges_[i].amount(); }

  // What a device needs to do the same work.
  [[nodiscard]] const BinLayout& layout() const { return layout_; }
  [[nodiscard]] const PoissonSolver& solver() const { return solver_; }
  [[nodiscard]] const std::vector<Charge>& charges() const { return charges_; }
  [[nodiscard]] const std::vector<float>& capacities() const { return capacity_; }
  [[nodiscard]] double object_charge() const { return object_charge_; }
  [[nodiscard]] float fixed_point_scale() const { return fixed_point_scale_; }

  /// Multiplies each object's own area by its factor, as far as the fillers can give way.
  void inflate(const CellProblem& problem, std::span<const float> factors);

  /// The share of the objects' area that is in bins beyond the target density.
  double overflow(std::span<const Vec2> position);

  /// Puts the fillers at random into the room that the objects leave.
  void scatter_fillers(std::span<Vec2> position, RandomStream& random);

  /// Works out the field of all charges. Returns overflow().
  double update(std::span<const Vec2> position);

  /// On the charges from `first` on, in the field of the latest update().
  void forces(std::span<const Vec2> position, std::size_t first, std::span<Vec2> force) const;

 private:
  [[nodiscard]] Charge charge_of(Size size_um, bool solid) const;
  void size_fillers();
  void add_spread(std::span<const Vec2> position, std::size_t begin, std::size_t end);

  GridSize bins_;
  Size bin_um_;
  double unit_um_;
  double density_;
  int threads_;
  PoissonSolver solver_;
  BinLayout layout_;
  std::size_t objects_;
  std::vector<Charge> charges_;
  double total_capacity_ = 0;
  double object_charge_ = 0;
  float fixed_point_scale_ = 1;

  // By bin.
  std::vector<float> capacity_;
  std::vector<float> excess_;
  std::vector<Vec2> field_;
  std::vector<std::vector<std::int32_t>> tallies_;  // By worker; integers add up in any order.
};

}  // namespace wireloom::place
