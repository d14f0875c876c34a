#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace wireloom::snn {

/// The value of an IEEE 754 half-precision number.
inline float half_to_float(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16U;
  const std::uint32_t rest = half & 0x7FFFU;
  if (rest >= 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | rest << 13U);
  // Without subnormal floats on the way, which a thread may be set to flush.
  const float size = rest < 0x400U ? static_cast<float>(rest) * 0x1p-24F
                                   : std::bit_cast<float>((rest << 13U) + (112U << 23U));
  return sign == 0 ? size : -size;
}

/// The nearest half-precision number, ties to even. `value` is not NaN.
inline std::uint16_t to_half(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double size = std::abs(value);
  if (size >= 65520) return sign | 0x7C00;
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  const int mantissa = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return sign | (((exponent + 14) << 10) + mantissa);
}

}  // namespace wireloom::snn
