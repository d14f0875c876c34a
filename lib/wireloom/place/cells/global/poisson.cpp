#include "wireloom/place/cells/global/poisson.h"

#include <cmath>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "wireloom/base/threads.h"
#include "wireloom/place/cells/global/arithmetic.h"

namespace wireloom::place {
namespace {

constexpr std::size_t kLinesPerTask = 32;

std::vector<float> frequencies(int count, double pitch) {
  std::vector<float> values(count);
  for (int k = 0; k < count; ++k) values[k] = std::numbers::pi * k / (count * pitch);
  return values;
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

// Transforms two real lines at once, the x and the y of `line`: see arithmetic.h.
class PoissonSolver::LineTransform {
 public:
  explicit LineTransform(int count)
      : line(count),
        spare(count),
        count_(count),
        turn_(quarter_turns(count, count)),
        in_(count),
        out_(count) {
    fourier_.SetFlag(Eigen::FFT<float>::Unscaled);
  }

  // line[k] becomes the sum over n of line[n] cos(pi k (n + 1/2) / count).
  void analyse() {
    for (int n = 0; n < count_ / 2; ++n) {
      in_[n] = {line[2 * n].x, line[2 * n].y};
      in_[count_ - 1 - n] = {line[2 * n + 1].x, line[2 * n + 1].y};
    }
    fourier_.fwd(out_.data(), in_.data(), count_);
    line[0] = {out_[0].real(), out_[0].imag()};
    for (int k = 1; k < count_; ++k) {
      const std::complex<float> mirror = out_[count_ - k];
      line[k] =
          cosine_term(turn_[k], {out_[k].real(), out_[k].imag()}, {mirror.real(), mirror.imag()});
    }
  }

  // Sums the x of `line` as a sine series and its y as a cosine series. Terms but the first count
  // twice.
  void synthesise() {
    in_[0] = {0, line[0].y};
    for (int k = 1; k < count_; ++k) {
      const Vec2 term = series_term(turn_[k], line[k], line[count_ - k]);
      in_[k] = {term.x, term.y};
    }
    fourier_.inv(out_.data(), in_.data(), count_);
    for (int n = 0; n < count_ / 2; ++n) {
      line[2 * n] = {out_[n].real(), out_[n].imag()};
      line[2 * n + 1] = {-out_[count_ - 1 - n].real(), out_[count_ - 1 - n].imag()};
    }
  }

  std::vector<Vec2> line;
  std::vector<Vec2> spare;

 private:
  int count_;
  Eigen::FFT<float> fourier_;
  std::vector<Vec2> turn_;
  std::vector<std::complex<float>> in_;
  std::vector<std::complex<float>> out_;
};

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
      threads_(std::clamp<int>(std::max(bins.columns, bins.rows) / kLinesPerTask, 1, threads)),
      frequency_x_(frequencies(bins.columns, bin.width)),
      frequency_y_(frequencies(bins.rows, bin.height)) {
  for (int worker = 0; worker < threads_; ++worker) {
    along_x_.emplace_back(bins.columns);
    along_y_.emplace_back(bins.rows);
  }
}

PoissonSolver::~PoissonSolver() = default;

void PoissonSolver::solve_columns(int first, std::span<const float> density, std::span<Vec2> field,
                                  int worker) {
  LineTransform& transform = along_y_[worker];
  std::vector<Vec2>& line = transform.line;
  for (int row = 0; row < bins_.rows; ++row) {
    line[row] = {density[row * stride() + first], density[row * stride() + first + 1]};
  }
  transform.analyse();
  line.swap(transform.spare);
  const float scale = 1.0F / static_cast<float>(bins_.cells());
  for (const int column : {first, first + 1}) {
    const float u = frequency_x_[column];
    for (int row = 0; row < bins_.rows; ++row) {
      const float v = frequency_y_[row];
      const float term = column == first ? transform.spare[row].x : transform.spare[row].y;
      line[row] = field_terms(term * scale, u, v);
    }
    transform.synthesise();
    for (int row = 0; row < bins_.rows; ++row) {
      field[row * stride() + column] = {line[row].y, line[row].x};
    }
  }
}

void PoissonSolver::solve(std::span<float> density, std::span<Vec2> field) {
  const int columns = bins_.columns;
  parallel_chunks(bins_.rows, kLinesPerTask, threads_, [&](auto begin, auto end, int worker) {
    std::vector<Vec2>& line = along_x_[worker].line;
    for (std::size_t row = begin; row < end; row += 2) {
      float* lower = &density[row * stride()];
      float* upper = lower + stride();
      for (int column = 0; column < columns; ++column)
        line[column] = {lower[column], upper[column]};
      along_x_[worker].analyse();
      for (int column = 0; column < columns; ++column) {
        lower[column] = line[column].x;
        upper[column] = line[column].y;
      }
    }
  });
  parallel_chunks(columns, kLinesPerTask, threads_, [&](auto begin, auto end, int worker) {
    for (auto first = begin; first < end; first += 2) solve_columns(first, density, field, worker);
  });
  parallel_chunks(bins_.rows, kLinesPerTask, threads_, [&](auto begin, auto end, int worker) {
    std::vector<Vec2>& line = along_x_[worker].line;
    for (std::size_t row = begin; row < end; ++row) {
      std::copy_n(&field[row * stride()], columns, line.begin());
      along_x_[worker].synthesise();
      std::copy_n(line.begin(), columns, &field[row * stride()]);
    }
  });
}

}  // namespace wireloom::place
