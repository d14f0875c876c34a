#include "wireloom/place/cells/global/line_transform.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "wireloom/place/cells/global/arithmetic.h"
#include "wireloom/simd/vectorise.h"

namespace wireloom::place {
namespace {

constexpr Vec2 times(Vec2 a, Vec2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
constexpr Vec2 clockwise(Vec2 a) { return {a.y, -a.x}; }

// The discrete Fourier transforms of two to five terms.
constexpr std::array<Vec2, 2> butterfly(const std::array<Vec2, 2>& a) {
  return {a[0] + a[1], a[0] - a[1]};
}

constexpr std::array<Vec2, 3> butterfly(const std::array<Vec2, 3>& a) {
  constexpr float kSine = std::numbers::sqrt3_v<float> / 2;
  const Vec2 even = a[0] - (a[1] + a[2]) * 0.5F;
  const Vec2 odd = clockwise(a[1] - a[2]) * kSine;
  return {a[0] + (a[1] + a[2]), even + odd, even - odd};
}

constexpr std::array<Vec2, 4> butterfly(const std::array<Vec2, 4>& a) {
  const Vec2 odd = clockwise(a[1] - a[3]);
  return {(a[0] + a[2]) + (a[1] + a[3]), (a[0] - a[2]) + odd, (a[0] + a[2]) - (a[1] + a[3]),
          (a[0] - a[2]) - odd};
}

constexpr std::array<Vec2, 5> butterfly(const std::array<Vec2, 5>& a) {
  constexpr Vec2 kOnce = {0.309016994F, 0.951056516F};  // A fifth of a turn.
  constexpr Vec2 kTwice = {-0.809016994F, 0.587785252F};
  const Vec2 outer = a[1] + a[4];
  const Vec2 inner = a[2] + a[3];
  const Vec2 even1 = a[0] + outer * kOnce.x + inner * kTwice.x;
  const Vec2 even2 = a[0] + outer * kTwice.x + inner * kOnce.x;
  const Vec2 odd1 = clockwise((a[1] - a[4]) * kOnce.y + (a[2] - a[3]) * kTwice.y);
  const Vec2 odd2 = clockwise((a[1] - a[4]) * kTwice.y - (a[2] - a[3]) * kOnce.y);
  return {a[0] + outer + inner, even1 + odd1, even2 + odd2, even2 - odd2, even1 - odd1};
}

// One pass of Stockham's transform, over `stride` interleaved sequences of `length` terms.
template <std::size_t... kTerms>
void stockham_pass(const Lanes* from, Lanes* to, int length, int stride, const Vec2* roots,
                   std::index_sequence<kTerms...> /*radix*/) {
  constexpr int kRadix = sizeof...(kTerms);
  simd::vectorised([=] {
    const int part = length / kRadix;
    for (int p = 0; p < part; ++p) {
      const std::array<Vec2, kRadix> twiddles = {roots[kTerms * p * stride]...};
      for (int q = 0; q < stride; ++q) {
        const Lanes* __restrict in = from + q + stride * p;
        Lanes out[kRadix];  // NOLINT(modernize-avoid-c-arrays): the compiler sees that nothing
                            // aliases it.
        for (int lane = 0; lane < Lanes::kCount; ++lane) {
          const auto terms =
              butterfly(std::array<Vec2, kRadix>{in[kTerms * part * stride][lane]...});
          (out[kTerms].set(lane, kTerms == 0 ? terms[0] : times(terms[kTerms], twiddles[kTerms])),
           ...);
        }
        ((to[q + stride * (kRadix * p + kTerms)] = out[kTerms]), ...);
      }
    }
  });
}

template <typename Value>
void fill_lanes(Lanes& lanes, const Value& value) {
  Lanes made;
  for (int lane = 0; lane < Lanes::kCount; ++lane) made.set(lane, value(lane));
  lanes = made;
}

}  // namespace

std::vector<Vec2> quarter_turns(std::size_t steps, std::size_t count) {
  std::vector<Vec2> turns(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double angle = std::numbers::pi * k / (2 * steps);
    turns[k] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
  }
  return turns;
}

LineTransform::LineTransform(int count)
    : line(count),
      count_(count),
      turn_(quarter_turns(count, 4 * std::size_t{1} * count)),
      scratch_(count) {
  for (int k = 0; k < count; ++k) roots_.push_back({turn_[4 * k].x, -turn_[4 * k].y});
}

// It uses up `line`.
void LineTransform::transform_scratch() {
  for (int length = count_, stride = 1; length > 1;) {
    const auto pass = [&](auto terms) {
      const int radix = terms.size();
      if (length % radix != 0) return false;
      stockham_pass(scratch_.data(), line.data(), length, stride, roots_.data(), terms);
      line.swap(scratch_);
      length /= radix;
      stride *= radix;
      return true;
    };
    pass(std::make_index_sequence<4>()) || pass(std::make_index_sequence<5>()) ||
        pass(std::make_index_sequence<3>()) || pass(std::make_index_sequence<2>());
  }
}

void LineTransform::analyse() {
  for (int n = 0; n < count_; ++n) scratch_[fft_index(n, count_)] = line[n];
  transform_scratch();
  simd::vectorised([count = count_, turn = turn_.data(), from = scratch_.data(), to = line.data()] {
    to[0] = from[0];
    for (int k = 1; k < count; ++k)
      fill_lanes(to[k], [&](int lane) {
        return cosine_term(turn[k], from[k][lane], from[count - k][lane]);
      });
  });
}

// The inverse Fourier transform is the forward one, with the two parts swapped before and after.
void LineTransform::synthesise() {
  simd::vectorised([count = count_, turn = turn_.data(), from = line.data(), to = scratch_.data()] {
    to[0] = {from[0].y, {}};
    for (int k = 1; k < count; ++k) {
      fill_lanes(to[k], [&](int lane) {
        const Vec2 term = series_term(turn[k], from[k][lane], from[count - k][lane]);
        return Vec2{term.y, term.x};
      });
    }
  });
  transform_scratch();
  simd::vectorised([count = count_, from = scratch_.data(), to = line.data()] {
    for (int n = 0; n < count; ++n) {
      const Lanes& sum = from[fft_index(n, count)];
      const float sign = n % 2 == 0 ? 1 : -1;
      fill_lanes(to[n], [&](int lane) { return Vec2{sign * sum.y[lane], sum.x[lane]}; });
    }
  });
}

}  // namespace wireloom::place
