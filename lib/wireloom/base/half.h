#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace wireloom {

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
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  constexpr std::uint64_t kLeastExponent = 1023 - 14;
  const double size = std::min(std::abs(value), 0x1p16);
  const std::uint64_t exponent = std::max(bits(size) >> 52U, kLeastExponent);
  // The last bit of this double is that of the result, so adding it rounds. Loops of it vectorise.
  const auto shift = std::bit_cast<double>((exponent + 42) << 52U);
  const std::uint64_t mantissa = bits(size + shift) - bits(shift);
  return (bits(value) >> 48U & 0x8000U) + ((exponent - kLeastExponent) << 10U) + mantissa;
}

}  // namespace wireloom
