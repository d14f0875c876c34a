#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/place/cells/global/vec2.h"
#include "wireloom/place/cells/problem.h"
#include "wireloom/simd/aligned_vector.h"

namespace wireloom::place {

/// Nets of like size side by side, so that a vector holds one pin of each. Pin k of a batch's net j
/// is in slot `first_slot[batch] + k * kWidth + j`. Shorter nets repeat their first pin.
struct NetBatches {
  static constexpr std::size_t kWidth = 16;

  std::vector<std::size_t> first_slot = {0};  // By batch, and one more.
  simd::AlignedVector<float> pins;            // By net.
  simd::AlignedVector<float> weight;
  simd::AlignedVector<std::int32_t> coordinate;  // By slot: twice the object.
  simd::AlignedVector<float> offset_x;
  simd::AlignedVector<float> offset_y;
};

/// The weighted-average model of half-perimeter wirelength (Hsu, Chang and Balabanov, 2011).
/// Positions count from the region's corner in units of `unit_um`, and weights average 1.
class SmoothWirelength {
 public:
  /// Larger nets are left out: they span the design wherever its cells go.
  static constexpr std::size_t kMaxPins = 4096;

  /// Fixed pins hang on the position numbered `anchor`, which must stay (0, 0).
  SmoothWirelength(const CellProblem& problem, double unit_um, std::uint32_t anchor, int threads);

  /// Takes these in place of the problem's nets. The unit of the weights stays.
  void set_nets(const CellProblem& problem, const PinNets& nets);

  /// Works out the gradient, smoothed over the length `gamma`. Returns the true wirelength.
  double update(std::span<const Vec2> position, float gamma);

  /// Of the latest update().
  [[nodiscard]] Vec2 gradient(std::uint32_t object) const {
    Vec2 sum;
    for (auto i = first_pin_[object]; i < first_pin_[object + 1]; ++i) {
      sum = sum + slot_gradient_[slot_of_pin_[i]];
    }
    return sum;
  }

  /// The weight of an object's nets.
  [[nodiscard]] float stiffness(std::uint32_t object) const { return stiffness_[object]; }

  // What a device needs to do the same work.
  [[nodiscard]] const NetBatches& batches() const { return batches_; }
  [[nodiscard]] const std::vector<std::uint32_t>& first_pins() const { return first_pin_; }
  [[nodiscard]] const std::vector<std::uint32_t>& slots_of_pins() const { return slot_of_pin_; }
  [[nodiscard]] const std::vector<float>& stiffnesses() const { return stiffness_; }

 private:
  void add_batch(const CellProblem& problem, const PinNets& all, std::span<const NetId> nets);
  void index_pins(std::uint32_t objects);

  double unit_um_;
  double unit_weight_ = 0;
  std::uint32_t anchor_;
  int threads_;
  NetBatches batches_;
  std::vector<std::size_t> first_batch_ = {0};  // By task, and one more.
  std::vector<Vec2> slot_gradient_;
  std::vector<std::uint32_t> first_pin_;  // By object, and one more.
  std::vector<std::uint32_t> slot_of_pin_;
  std::vector<float> stiffness_;
};

}  // namespace wireloom::place
