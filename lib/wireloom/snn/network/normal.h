#pragma once

#include <cmath>
#include <numbers>

// The standard normal distribution.
namespace wireloom::snn {

inline double normal_below(double z) { return 0.5 * std::erfc(-z / std::numbers::sqrt2); }

inline double normal_density(double z) {
  return std::exp(-0.5 * z * z) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace wireloom::snn
