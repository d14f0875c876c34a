#pragma once

#include <array>
#include <vector>

#include "wireloom/place/cells/global/vec2.h"

namespace wireloom::place {

/// The first `count` unit vectors, when a quarter turn has `steps` steps.
std::vector<Vec2> quarter_turns(std::size_t steps, std::size_t count);

/// One entry of each of many lines, side by side, so that vector instructions serve them all.
struct alignas(64) Lanes {
  static constexpr int kCount = 16;

  std::array<float, kCount> x;
  std::array<float, kCount> y;

  [[nodiscard]] Vec2 operator[](int lane) const { return {x[lane], y[lane]}; }
  void set(int lane, Vec2 value) {
    x[lane] = value.x;
    y[lane] = value.y;
  }
};

/// Cosine and sine transforms of the x and the y of `line`, in all lanes: see arithmetic.h. The
/// libraries that Debian and conda-forge share transform one line at a time, which takes several
/// times as long. The results do not depend on the instruction set.
class LineTransform {
 public:
  /// `count` is even, and has no prime factor above 5.
  explicit LineTransform(int count);

  /// line[k] becomes the sum over n of line[n] cos(pi k (n + 1/2) / count).
  void analyse();

  /// Sums the x of `line` as a sine series and its y as a cosine series. Terms but the first count
  /// twice.
  void synthesise();

  std::vector<Lanes> line;

 private:
  void transform_scratch();

  int count_;
  std::vector<Vec2> turn_;
  std::vector<Vec2> roots_;  // Of unity, clockwise.
  std::vector<Lanes> scratch_;
};

}  // namespace wireloom::place
