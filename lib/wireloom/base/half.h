#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <cstdint>

namespace wireloom {

/// The value of an IEEE 754 half-precision number.
inline float half_to_float(std::uint16_t half) {
  return Eigen::numext::bit_cast<Eigen::half>(half);
}

/// The nearest half-precision number, ties to even. `value` is not NaN.
inline std::uint16_t to_half(double value) {
  auto single = static_cast<float>(value);
  // Eigen rounds from a float. Rounding to the odd float first keeps a near tie from becoming one.
  if (single != value) {
    const std::uint32_t beyond = std::abs(single) > std::abs(value) ? 1 : 0;
    single = std::bit_cast<float>((std::bit_cast<std::uint32_t>(single) - beyond) | 1U);
  }
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(single));
}

}  // namespace wireloom
