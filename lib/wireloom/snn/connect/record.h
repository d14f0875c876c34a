#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "wireloom/device/portable.h"
#include "wireloom/snn/connect/synapse_source.h"

// A stored synapse is a record: its target's slot in 2 or 3 bytes, then the codes of its weights.

namespace wireloom::snn {

/// Lets a reader load four bytes of the last record's slot.
constexpr std::size_t kRecordPadding = 4;

WIRELOOM_HOST_DEVICE constexpr int weight_count(WeightFormat format) {
  return format >= WeightFormat::kUint8Pair ? 2 : 1;
}

/// Of all the weights of a record.
WIRELOOM_HOST_DEVICE constexpr int weight_bytes(WeightFormat format) {
  switch (format) {
    case WeightFormat::kShared: return 0;
    case WeightFormat::kInt16:
    case WeightFormat::kUint8Pair: return 2;
    case WeightFormat::kFloat:
    case WeightFormat::kHalfPair: return 4;
    default: return 8;
  }
}

/// Whether the codes are whole numbers.
WIRELOOM_HOST_DEVICE constexpr bool is_integral(WeightFormat format) {
  return format != WeightFormat::kFloat && format != WeightFormat::kDouble &&
         format != WeightFormat::kFloatPair;
}

template <typename Value>
WIRELOOM_HOST_DEVICE Value load_bytes(const std::byte* bytes) {
  Value value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

WIRELOOM_HOST_DEVICE inline std::uint32_t record_slot(const std::byte* record, int slot_bytes) {
  return slot_bytes == 2 ? load_bytes<std::uint16_t>(record)
                         : load_bytes<std::uint32_t>(record) & 0xFFFFFFU;
}

/// Weight number `k` of an integral format, in units.
WIRELOOM_HOST_DEVICE inline std::int64_t whole_code(const std::byte* weights, WeightFormat format,
                                                    int k) {
  if (format == WeightFormat::kShared) return 1;
  if (format == WeightFormat::kInt16) return load_bytes<std::int16_t>(weights);
  if (format == WeightFormat::kUint8Pair) return load_bytes<std::uint8_t>(weights + k);
  const std::uint32_t half = load_bytes<std::uint16_t>(weights + 2 * k);
  const std::uint32_t exponent = half >> 10U & 31U;
  const std::uint32_t normal = exponent != 0 ? 1 : 0;
  const std::int64_t size = std::int64_t{(half & 1023U) | normal << 10U} << (exponent - normal);
  return half >> 15U != 0 ? -size : size;
}

/// Weight number `k` of any format, in units.
WIRELOOM_HOST_DEVICE inline double weight_code(const std::byte* weights, WeightFormat format,
                                               int k) {
  if (is_integral(format)) return static_cast<double>(whole_code(weights, format, k));
  if (format == WeightFormat::kDouble) return load_bytes<double>(weights);
  return load_bytes<float>(weights + 4 * k);
}

/// Sums of weights are whole numbers, so that their order does not matter. This is what a unit of
/// one table adds to them.
struct UnitValue {
  std::int64_t whole = 0;  ///< For the integral formats.
  double real = 0;
};

/// What weight number `k` adds to its sum, which is `k` slots after the record's.
WIRELOOM_HOST_DEVICE inline std::int64_t fixed_weight(const std::byte* weights, WeightFormat format,
                                                      int k, UnitValue unit) {
  if (is_integral(format)) return whole_code(weights, format, k) * unit.whole;
  return static_cast<std::int64_t>(weight_code(weights, format, k) * unit.real);
}

}  // namespace wireloom::snn
