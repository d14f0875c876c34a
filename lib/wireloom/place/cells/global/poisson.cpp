#include "wireloom/place/cells/global/poisson.h"

#include <algorithm>
#include <numbers>

#include "wireloom/base/threads.h"
#include "wireloom/place/cells/global/arithmetic.h"
#include "wireloom/simd/vectorise.h"

namespace wireloom::place {
namespace {

constexpr int kLanes = Lanes::kCount;

int bands(int lines, int width) { return (lines + width - 1) / width; }

std::vector<float> frequencies(int count, double pitch) {
  std::vector<float> values(count);
  for (int k = 0; k < count; ++k) values[k] = std::numbers::pi * k / (count * pitch);
  return values;
}

}  // namespace

int PoissonSolver::good_count(int wanted) {
  for (int half = std::max(1, (wanted + 1) / 2);; ++half) {
    int rest = half;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return 2 * half;
  }
}

PoissonSolver::PoissonSolver(GridSize bins, Size bin, int threads)
    : bins_(bins),
      threads_(std::clamp<int>(std::max(bins.columns, bins.rows) / (4 * kLanes), 1, threads)),
      frequency_x_(frequencies(bins.columns, bin.width)),
      frequency_y_(frequencies(bins.rows, bin.height)),
      by_rows_(static_cast<std::size_t>(bands(bins.rows, 2 * kLanes)) * bins.columns),
      by_columns_(static_cast<std::size_t>(bands(bins.columns, kLanes)) * bins.rows) {
  for (int worker = 0; worker < threads_; ++worker) {
    along_x_.emplace_back(bins.columns);
    along_y_.emplace_back(bins.rows);
  }
}

void PoissonSolver::analyse_columns(int first, std::span<const float> density,
                                    LineTransform& transform) {
  const int width = std::min(2 * kLanes, bins_.columns - first);
  for (int row = 0; row < bins_.rows; ++row) {
    const float* from = &density[row * stride() + first];
    Lanes& to = transform.line[row];
    if (width < 2 * kLanes) to = {};
    std::copy_n(from, std::min(width, kLanes), to.x.begin());
    if (width > kLanes) std::copy_n(from + kLanes, width - kLanes, to.y.begin());
  }
  transform.analyse();
  for (int row = 0; row < bins_.rows; ++row) {
    const Lanes& from = transform.line[row];
    Lanes* to = &by_rows_[row / (2 * kLanes) * bins_.columns + first];
    const auto half = row % (2 * kLanes) < kLanes ? &Lanes::x : &Lanes::y;
    for (int i = 0; i < std::min(width, kLanes); ++i) (to[i].*half)[row % kLanes] = from.x[i];
    for (int i = kLanes; i < width; ++i) (to[i].*half)[row % kLanes] = from.y[i - kLanes];
  }
}

void PoissonSolver::solve_rows(int first, LineTransform& transform) {
  const int columns = bins_.columns;
  const std::span terms = std::span(by_rows_).subspan(first / (2 * kLanes) * columns, columns);
  std::ranges::copy(terms, transform.line.begin());
  transform.analyse();
  std::ranges::copy(transform.line, terms.begin());
  for (int row = first; row < std::min(first + 2 * kLanes, bins_.rows); row += kLanes) {
    const int height = std::min(kLanes, bins_.rows - row);
    std::array<float, kLanes> v{};
    std::copy_n(&frequency_y_[row], height, v.begin());
    simd::vectorised([=, u = frequency_x_.data(), to = transform.line.data(),
                      scale = 1.0F / static_cast<float>(bins_.cells())] {
      for (int column = 0; column < columns; ++column) {
        const std::array<float, kLanes> density = row == first ? terms[column].x : terms[column].y;
        Lanes made;
        for (int lane = 0; lane < kLanes; ++lane)
          made.set(lane, field_terms(density[lane] * scale, v[lane], u[column]));
        to[column] = made;
      }
    });
    transform.synthesise();
    for (int column = 0; column < columns; ++column) {
      const Lanes& from = transform.line[column];
      Lanes* to = &by_columns_[column / kLanes * bins_.rows + row];
      for (int i = 0; i < height; ++i) to[i].set(column % kLanes, {from.y[i], from.x[i]});
    }
  }
  // Rounding errors in the lanes that no row fills would grow from call to call.
  if (first + 2 * kLanes > bins_.rows) std::ranges::fill(terms, Lanes{});
}

void PoissonSolver::synthesise_columns(int first, std::span<Vec2> field, LineTransform& transform) {
  std::copy_n(&by_columns_[first / kLanes * bins_.rows], bins_.rows, transform.line.begin());
  transform.synthesise();
  simd::vectorised([=, rows = bins_.rows, step = stride(),
                    width = std::min(kLanes, bins_.columns - first), from = transform.line.data()] {
    for (int row = 0; row < rows; ++row) {
      std::array<Vec2, kLanes> made;
      for (int lane = 0; lane < kLanes; ++lane) made[lane] = {from[row].y[lane], from[row].x[lane]};
      Vec2* to = &field[row * step + first];
      width == kLanes ? std::copy_n(made.begin(), kLanes, to)
                      : std::copy_n(made.begin(), width, to);
    }
  });
}

void PoissonSolver::solve(std::span<const float> density, std::span<Vec2> field) {
  parallel_for(bands(bins_.columns, 2 * kLanes), threads_, [&](auto band, int worker) {
    analyse_columns(band * 2 * kLanes, density, along_y_[worker]);
  });
  parallel_for(bands(bins_.rows, 2 * kLanes), threads_,
               [&](auto band, int worker) { solve_rows(band * 2 * kLanes, along_x_[worker]); });
  parallel_for(bands(bins_.columns, kLanes), threads_, [&](auto band, int worker) {
    synthesise_columns(band * kLanes, field, along_y_[worker]);
  });
}

}  // namespace wireloom::place
