#pragma once

// PoissonSolver's three sweeps as kernels, with a block for each line.

#include "wireloom/device/block.h"
#include "wireloom/place/cells/global/arithmetic.h"

namespace wireloom::place::on_device {

using device::Block;
using device::Span;

/// The transforms along one axis. Their lines are in global memory, since the longest would not fit
/// into a block's own; the caches hold them.
struct Axis {
  Span<const Vec2> turns;  ///< The unit vectors at the angles pi k / (2 count), all the way round.
  Span<const float> frequencies;
  Span<Vec2> lines;  ///< kLines for each block.

  static constexpr int kLines = 3;

  [[nodiscard]] WIRELOOM_HOST_DEVICE int count() const {
    return static_cast<int>(frequencies.size());
  }
  [[nodiscard]] WIRELOOM_HOST_DEVICE Span<Vec2> line(const Block& block, int which) const {
    return lines.part((block.index() * kLines + which) * count(), count());
  }

  /// Stockham's FFT of line 0, whose length has no factors but 2, 3 and 5. It spoils line 1.
  WIRELOOM_HOST_DEVICE Span<Vec2> fft(Block& block, float sign) const {
    const int size = count();
    Span<Vec2> from = line(block, 0);
    Span<Vec2> to = line(block, 1);
    for (int done = 1; done < size;) {
      const int left = size / done;
      const int radix = left % 4 == 0 ? 4 : left % 2 == 0 ? 2 : left % 3 == 0 ? 3 : 5;
      const int span = done * radix;
      block.each(size, [&](int output) {
        const int within = output % span;
        const int first = output / span * done + within % done;
        Vec2 sum = from[first];
        for (int part = 1; part < radix; ++part) {
          const Vec2 turn = turns[part * within % span * (4 * size / span)];
          const Vec2 value = from[first + part * (size / radix)];
          sum = sum + value * turn.x + Vec2{-value.y, value.x} * (sign * turn.y);
        }
        to[output] = sum;
      });
      const Span<Vec2> result = to;
      to = from;
      from = result;
      done = span;
    }
    return from;
  }

  /// Calls `keep(k, term)` with the cosine transform of `entry(n)`.
  template <typename Entry, typename Keep>
  WIRELOOM_HOST_DEVICE void analyse(Block& block, const Entry& entry, const Keep& keep) const {
    const int size = count();
    block.each(size, [&](int n) { line(block, 0)[fft_index(n, size)] = entry(n); });
    const Span<Vec2> out = fft(block, -1);
    block.each(size,
               [&](int k) { keep(k, cosine_term(turns[k], out[k], out[(size - k) % size])); });
  }

  /// Calls `keep(n, sums)` with the sine series of the x of `term(k)` and the cosine series of its
  /// y.
  template <typename Term, typename Keep>
  WIRELOOM_HOST_DEVICE void synthesise(Block& block, const Term& term, const Keep& keep) const {
    const int size = count();
    block.each(size, [&](int k) {
      line(block, 0)[k] =
          k == 0 ? Vec2{0, term(0).y} : series_term(turns[k], term(k), term(size - k));
    });
    const Span<Vec2> out = fft(block, 1);
    block.each(size, [&](int n) {
      const Vec2 sums = out[fft_index(n, size)];
      keep(n, Vec2{n % 2 == 0 ? sums.x : -sums.x, sums.y});
    });
  }
};

/// A block for each pair of rows.
struct AnalyseRows {
  Axis x;
  int stride;
  Span<float> density;

  WIRELOOM_HOST_DEVICE void operator()(Block& block) const {
    const Span<float> rows = density.part(2 * block.index() * stride, 2 * stride);
    x.analyse(
        block,
        [&](int column) {
          return Vec2{rows[column], rows[stride + column]};
        },
        [&](int column, Vec2 term) {
          rows[column] = term.x;
          rows[stride + column] = term.y;
        });
  }
};

/// A block for each pair of columns.
struct SolveColumns {
  Axis x;
  Axis y;
  int stride;
  Span<const float> density;
  Span<Vec2> field;

  WIRELOOM_HOST_DEVICE void operator()(Block& block) const {
    const int first = 2 * static_cast<int>(block.index());
    const float scale = 1.0F / static_cast<float>(x.count() * y.count());
    const Span<Vec2> terms = y.line(block, 2);
    y.analyse(
        block,
        [&](int row) {
          return Vec2{density[row * stride + first], density[row * stride + first + 1]};
        },
        [&](int row, Vec2 term) { terms[row] = term; });
    for (int column = first; column < first + 2; ++column) {
      y.synthesise(
          block,
          [&](int row) {
            const float term = column == first ? terms[row].x : terms[row].y;
            return field_terms(term * scale, x.frequencies[column], y.frequencies[row]);
          },
          [&](int row, Vec2 sums) {
            field[row * stride + column] = {sums.y, sums.x};
          });
    }
  }
};

/// A block for each row.
struct SynthesiseRows {
  Axis x;
  int stride;
  Span<Vec2> field;

  WIRELOOM_HOST_DEVICE void operator()(Block& block) const {
    const Span<Vec2> row = field.part(block.index() * stride, stride);
    x.synthesise(
        block, [&](int column) { return row[column]; },
        [&](int column, Vec2 sums) { row[column] = sums; });
  }
};

}  // namespace wireloom::place::on_device
