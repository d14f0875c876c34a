#pragma once

#include <cmath>

#include "wireloom/base/random.h"

namespace wireloom::snn {

/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
class GammaSampler {
 public:
  GammaSampler(double shape, double rate)
      : shape_(shape),
        rate_(rate),
        d_((shape < 1 ? shape + 1 : shape) - 1.0 / 3),
        c_(1 / std::sqrt(9 * d_)) {}

  /// `normal()` draws a standard normal number from `random`.
  template <typename Normal>
  double operator()(RandomStream& random, Normal normal) const {
    const double scale = (shape_ < 1 ? std::pow(random.uniform(), 1 / shape_) : 1) * d_ / rate_;
    for (;;) {
      const double x = normal();
      const double root = 1 + c_ * x;
      if (root <= 0) continue;
      const double v = root * root * root;
      const double u = random.uniform();
      if (u < 1 - 0.0331 * x * x * x * x) return scale * v;
      if (std::log(u) < x * x / 2 + d_ * (1 - v + std::log(v))) return scale * v;
    }
  }

 private:
  double shape_;
  double rate_;
  double d_;
  double c_;
};

}  // namespace wireloom::snn
