#include "wireloom/place/cells/global/kernels.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wireloom/place/cells/global/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wireloom::place::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kWidth = NetBatches::kWidth;
using Wide = hn::CappedTag<float, kWidth>;
using Floats = hn::Vec<Wide>;

// 2 to the power x, for x <= 0, within 1e-5. It stops at 2^-40, clear of slow denormal numbers.
HWY_INLINE Floats power_of_two(Floats x) {
  const Wide d;
  const hn::RebindToSigned<Wide> di;
  x = hn::Max(x, hn::Set(d, -40.0F));
  const auto whole = hn::NearestInt(x);
  const Floats part = hn::Sub(x, hn::ConvertTo(d, whole));
  Floats sum = hn::Set(d, 0.0096663F);
  for (const float coefficient : {0.0559220F, 0.2402235F, 0.6931210F, 1.0F}) {
    sum = hn::Add(hn::Mul(sum, part), hn::Set(d, coefficient));
  }
  return hn::BitCast(d, hn::Add(hn::BitCast(di, sum), hn::ShiftLeft<23>(whole)));
}

// One axis of a vector of nets. Its arrays start at their first slot, and `scratch` has three
// vectors for each pin.
struct NetAxis {
  const float* position;
  const float* offset;
  float* scratch;
};

// Leaves each pin's gradient in the first of its scratch vectors, and returns the nets' extents.
HWY_INLINE Floats axis_gradient(const NetAxis& axis, const std::int32_t* coordinate,
                                std::size_t rows, Floats pins, Floats weight, float gamma) {
  constexpr float kLog2E = 1.44269504F;
  const Wide d;
  const hn::RebindToSigned<Wide> di;
  const auto kept = [&](std::size_t k, int part) { return axis.scratch + (3 * k + part) * kWidth; };
  Floats high = hn::Set(d, -3e38F);
  Floats low = hn::Set(d, 3e38F);
  for (std::size_t k = 0; k < rows; ++k) {
    const Floats x =
        hn::Add(hn::GatherIndex(d, axis.position, hn::Load(di, coordinate + k * kWidth)),
                hn::Load(d, axis.offset + k * kWidth));
    hn::Store(x, d, kept(k, 0));
    high = hn::Max(high, x);
    low = hn::Min(low, x);
  }
  // From here on a pin is its distance above the lowest, in units of gamma.
  const Floats per_gamma = hn::Set(d, 1 / gamma);
  const Floats extent = hn::Mul(hn::Sub(high, low), per_gamma);
  Floats upper_sum = hn::Zero(d);
  Floats lower_sum = hn::Zero(d);
  Floats upper_moment = hn::Zero(d);
  Floats lower_moment = hn::Zero(d);
  for (std::size_t k = 0; k < rows; ++k) {
    const auto real = hn::Lt(hn::Set(d, static_cast<float>(k)), pins);
    const Floats x = hn::Mul(hn::Sub(hn::Load(d, kept(k, 0)), low), per_gamma);
    const Floats upper =
        hn::IfThenElseZero(real, power_of_two(hn::Mul(hn::Sub(x, extent), hn::Set(d, kLog2E))));
    const Floats lower = hn::IfThenElseZero(real, power_of_two(hn::Mul(x, hn::Set(d, -kLog2E))));
    hn::Store(x, d, kept(k, 0));
    hn::Store(upper, d, kept(k, 1));
    hn::Store(lower, d, kept(k, 2));
    upper_sum = hn::Add(upper_sum, upper);
    lower_sum = hn::Add(lower_sum, lower);
    upper_moment = hn::Add(upper_moment, hn::Mul(upper, x));
    lower_moment = hn::Add(lower_moment, hn::Mul(lower, x));
  }
  const Floats one = hn::Set(d, 1.0F);
  const Floats upper_base = hn::Sub(one, hn::Div(upper_moment, upper_sum));
  const Floats lower_base = hn::Add(one, hn::Div(lower_moment, lower_sum));
  const Floats upper_scale = hn::Div(weight, upper_sum);
  const Floats lower_scale = hn::Div(weight, lower_sum);
  for (std::size_t k = 0; k < rows; ++k) {
    const Floats x = hn::Load(d, kept(k, 0));
    const Floats up =
        hn::Mul(hn::Mul(hn::Load(d, kept(k, 1)), upper_scale), hn::Add(upper_base, x));
    const Floats down =
        hn::Mul(hn::Mul(hn::Load(d, kept(k, 2)), lower_scale), hn::Sub(lower_base, x));
    hn::Store(hn::Sub(up, down), d, kept(k, 0));
  }
  return hn::Sub(high, low);
}

double net_gradients(const NetBatches& batches, std::size_t begin, std::size_t end,
                     std::span<const Vec2> position, float gamma, std::span<Vec2> gradient) {
  const Wide d;
  // The batches are in order of falling size.
  const std::size_t most_slots = batches.first_slot[begin + 1] - batches.first_slot[begin];
  simd::AlignedVector<float> scratch(6 * most_slots);
  alignas(64) std::array<float, kWidth> length{};
  const auto* coordinates = reinterpret_cast<const float*>(position.data());
  for (std::size_t batch = begin; batch < end; ++batch) {
    const std::size_t rows = (batches.first_slot[batch + 1] - batches.first_slot[batch]) / kWidth;
    for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(d)) {
      const std::size_t slot = batches.first_slot[batch] + lane;
      const Floats pins = hn::Load(d, &batches.pins[batch * kWidth + lane]);
      const Floats weight = hn::Load(d, &batches.weight[batch * kWidth + lane]);
      const NetAxis x{coordinates, &batches.offset_x[slot], scratch.data()};
      const NetAxis y{coordinates + 1, &batches.offset_y[slot], &scratch[3 * rows * kWidth]};
      const Floats width = axis_gradient(x, &batches.coordinate[slot], rows, pins, weight, gamma);
      const Floats height = axis_gradient(y, &batches.coordinate[slot], rows, pins, weight, gamma);
      const Floats weighted = hn::Mul(weight, hn::Add(width, height));
      hn::Store(hn::Add(hn::Load(d, &length[lane]), weighted), d, &length[lane]);
      for (std::size_t k = 0; k < rows; ++k) {
        hn::StoreInterleaved2(hn::Load(d, x.scratch + 3 * k * kWidth),
                              hn::Load(d, y.scratch + 3 * k * kWidth), d,
                              reinterpret_cast<float*>(&gradient[slot + k * kWidth]));
      }
    }
  }
  double total = 0;
  for (const float part : length) total += part;
  return total;
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> widths_in(const Footprint& box, Tag d, hn::Vec<Tag> columns) {
  const auto right = hn::Min(hn::Set(d, box.x1), hn::Add(columns, hn::Set(d, 1.0F)));
  return hn::Max(hn::Zero(d), hn::Sub(right, hn::Max(hn::Set(d, box.x0), columns)));
}

void spread_charges(const BinLayout& layout, std::span<const Charge> charges, const Vec2* position,
                    float scale, std::int32_t* map) {
  const hn::CappedTag<float, 4> d;
  const hn::RebindToSigned<decltype(d)> di;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto steps = hn::Iota(d, 0.0F);
  for (std::size_t i = 0; i < charges.size(); ++i) {
    const Footprint box(layout, charges[i], position[i]);
    for (int column = box.first_column; column <= box.last_column; column += lanes) {
      const auto columns = hn::Add(steps, hn::Set(d, static_cast<float>(column)));
      const auto widths =
          hn::Mul(widths_in(box, d, columns), hn::Set(d, charges[i].density * scale));
      for (int row = box.first_row; row <= box.last_row; ++row) {
        std::int32_t* bins = map + row * layout.stride + column;
        const auto amounts = hn::NearestInt(hn::Mul(widths, hn::Set(d, box.height_in(row))));
        hn::StoreU(hn::Add(hn::LoadU(di, bins), amounts), di, bins);
      }
    }
  }
}

void collect_forces(const BinLayout& layout, std::span<const Charge> charges, const Vec2* position,
                    const Vec2* field, Vec2* force) {
  // Four bins at a time, x and y in turn.
  alignas(32) static constexpr std::array<float, 8> kColumnOfLane = {0, 0, 1, 1, 2, 2, 3, 3};
  const hn::CappedTag<float, 8> d;
  alignas(32) std::array<float, 8> sums;
  for (std::size_t i = 0; i < charges.size(); ++i) {
    const Footprint box(layout, charges[i], position[i]);
    for (std::size_t lane = 0; lane < sums.size(); lane += hn::Lanes(d)) {
      auto total = hn::Zero(d);
      for (int column = box.first_column; column <= box.last_column; column += 4) {
        auto strip = hn::Zero(d);
        for (int row = box.first_row; row <= box.last_row; ++row) {
          const auto* bins = reinterpret_cast<const float*>(field + row * layout.stride + column);
          strip =
              hn::Add(strip, hn::Mul(hn::LoadU(d, bins + lane), hn::Set(d, box.height_in(row))));
        }
        const auto columns =
            hn::Add(hn::Load(d, &kColumnOfLane[lane]), hn::Set(d, static_cast<float>(column)));
        total = hn::Add(total, hn::Mul(strip, widths_in(box, d, columns)));
      }
      hn::Store(total, d, &sums[lane]);
    }
    force[i] =
        Vec2{(sums[0] + sums[4]) + (sums[2] + sums[6]), (sums[1] + sums[5]) + (sums[3] + sums[7])} *
        charges[i].density;
  }
}

}  // namespace wireloom::place::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wireloom::place {

HWY_EXPORT(net_gradients);
HWY_EXPORT(spread_charges);
HWY_EXPORT(collect_forces);

double net_gradients(const NetBatches& batches, std::size_t begin, std::size_t end,
                     std::span<const Vec2> position, float gamma, std::span<Vec2> gradient) {
  return HWY_DYNAMIC_DISPATCH(net_gradients)(batches, begin, end, position, gamma, gradient);
}

void spread_charges(const BinLayout& layout, std::span<const Charge> charges, const Vec2* position,
                    float scale, std::int32_t* map) {
  HWY_DYNAMIC_DISPATCH(spread_charges)(layout, charges, position, scale, map);
}

void collect_forces(const BinLayout& layout, std::span<const Charge> charges, const Vec2* position,
                    const Vec2* field, Vec2* force) {
  HWY_DYNAMIC_DISPATCH(collect_forces)(layout, charges, position, field, force);
}

}  // namespace wireloom::place
#endif
