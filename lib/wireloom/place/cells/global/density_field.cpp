#include "wireloom/place/cells/global/density_field.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "wireloom/base/threads.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::place {
namespace {

constexpr std::size_t kChargesPerTask = 4096;
constexpr std::size_t kBinsPerTask = 16384;
constexpr int kMaxTallies = 8;

// A smaller charge would feel the steps between bins.
constexpr double kLeastSideInBins = std::numbers::sqrt2;

// The open share of each bin, by row * columns + column.
std::vector<double> open_shares(const CellProblem& problem, GridSize bins) {
  const Box& region = problem.region_um;
  const Grid grid(region.size(), bins);
  std::vector<double> open(grid.cells(), problem.room_um.empty() ? 1 : 0);
  const auto add = [&](const Box& box, double rate) {
    const Box local{box.x0 - region.x0, box.y0 - region.y0, box.x1 - region.x0, box.y1 - region.y0};
    grid.for_each_covered(local, [&](int bin, double share) { open[bin] += rate * share; });
  };
  for (const Box& box : problem.room_um) add(box, 1);
  for (const Blockage& obstacle : problem.obstacles) add(obstacle.box_um, -obstacle.rate);
  for (double& share : open) share = std::clamp(share, 0.0, 1.0);
  return open;
}

// The mean of the middle 90%, solid objects aside if there are others.
double typical_area_um2(const CellProblem& problem) {
  const bool all_solid = std::ranges::count(problem.solid, 0) == 0;
  std::vector<double> areas;
  for (std::uint32_t i = 0; i < problem.object_count(); ++i) {
    if (all_solid || problem.solid[i] == 0) areas.push_back(problem.size_um[i].area());
  }
  if (areas.empty()) return 0;
  std::ranges::sort(areas);
  const std::size_t tail = areas.size() / 20;
  return std::accumulate(areas.begin() + tail, areas.end() - tail, 0.0) / (areas.size() - 2 * tail);
}

}  // namespace

double utilisation(const CellProblem& problem) {
  constexpr GridSize kBins{256, 256};
  const std::vector<double> open = open_shares(problem, kBins);
  double room_um2 = std::accumulate(open.begin(), open.end(), 0.0) / kBins.cells() *
                    problem.region_um.size().area();
  double needed_um2 = 0;
  for (std::uint32_t i = 0; i < problem.object_count(); ++i) {
    if (problem.solid[i] != 0) {
      room_um2 -= problem.size_um[i].area();
    } else {
      needed_um2 += problem.size_um[i].area();
    }
  }
  if (room_um2 > 0) return needed_um2 / room_um2;
  return needed_um2 > 0 ? std::numeric_limits<double>::infinity() : 0;
}

GridSize default_bins(const CellProblem& problem, double density) {
  constexpr double kLeastBins = 256;
  constexpr double kMostBinsPerObject = 16;
  const Size region = problem.region_um.size();
  const double most = kLeastBins + kMostBinsPerObject * problem.object_count();
  const double typical = std::max(typical_area_um2(problem) / density, region.area() / most);
  const double side_um = std::sqrt(std::min(typical, region.area() / kLeastBins));
  const auto count = [&](double length_um) {
    return PoissonSolver::good_count(
        static_cast<int>(std::clamp<double>(length_um / side_um, 4, kMaxGridSide)));
  };
  return {count(region.width), count(region.height)};
}

DensityField::DensityField(const CellProblem& problem, GridSize bins, double density, int threads)
    : bins_(bins),
      bin_um_{problem.region_um.size().width / bins.columns,
              problem.region_um.size().height / bins.rows},
      unit_um_(std::sqrt(bin_um_.area())),
      density_(density),
      threads_(threads),
      solver_(bins, {bin_um_.width / unit_um_, bin_um_.height / unit_um_}, threads),
      layout_{{static_cast<float>(unit_um_ / bin_um_.width),
               static_cast<float>(unit_um_ / bin_um_.height)},
              {static_cast<float>(bins.columns), static_cast<float>(bins.rows)},
              solver_.stride()},
      objects_(problem.object_count()),
      capacity_((bins.rows + kSpareRows) * layout_.stride),
      excess_(capacity_.size()),
      field_(capacity_.size()),
      tallies_(std::min(threads, kMaxTallies), std::vector<std::int32_t>(capacity_.size())) {
  const std::vector<double> open = open_shares(problem, bins);
  for (int bin = 0; bin < bins.cells(); ++bin) {
    capacity_[bin / bins.columns * layout_.stride + bin % bins.columns] = density * open[bin];
    total_capacity_ += density * open[bin];
  }
  for (std::size_t i = 0; i < objects_; ++i) {
    charges_.push_back(charge_of(problem.size_um[i], problem.solid[i] != 0));
    object_charge_ += charge(i);
  }
  // A smaller filler would be stretched to this size anyway, and there would be more of them.
  const double filler_um2 = std::max(2 * density * bin_um_.area(), typical_area_um2(problem));
  const double spare_um2 = std::max(0.0, total_capacity_ - object_charge_) * bin_um_.area();
  charges_.resize(objects_ + static_cast<std::size_t>(spare_um2 / filler_um2));
  size_fillers();
}

void DensityField::size_fillers() {
  const std::span fillers = std::span(charges_).subspan(objects_);
  const double spare_um2 = std::max(0.0, total_capacity_ - object_charge_) * bin_um_.area();
  const double side_um = std::sqrt(spare_um2 / std::max<std::size_t>(fillers.size(), 1));
  std::ranges::fill(fillers, charge_of({side_um, side_um}, false));
  // No bin overflows its integer, even with every charge in it.
  fixed_point_scale_ = 0x1p30 / std::max({object_charge_, total_capacity_, 1024.0});
}

void DensityField::inflate(const CellProblem& problem, std::span<const float> factors) {
  double own = 0;
  double wanted = 0;
  for (std::size_t i = 0; i < objects_; ++i) {
    const double amount = charge_of(problem.size_um[i], problem.solid[i] != 0).amount();
    own += amount;
    wanted += amount * (factors[i] - 1);
  }
  const double granted = wanted > 0 ? std::clamp((total_capacity_ - own) / wanted, 0.0, 1.0) : 1;
  object_charge_ = 0;
  for (std::size_t i = 0; i < objects_; ++i) {
    const double stretch = std::sqrt(1 + granted * (factors[i] - 1));
    const Size size = problem.size_um[i];
    charges_[i] = charge_of({size.width * stretch, size.height * stretch}, problem.solid[i] != 0);
    object_charge_ += charge(i);
  }
  size_fillers();
}

Charge DensityField::charge_of(Size size_um, bool solid) const {
  const double amount = size_um.area() / bin_um_.area() * (solid ? density_ : 1);
  double width = std::max(size_um.width / bin_um_.width, kLeastSideInBins);
  double height = std::max(size_um.height / bin_um_.height, kLeastSideInBins);
  // An object denser than the target would overflow the bins inside it wherever it went.
  const double swelling = std::sqrt(std::max(1.0, amount / (width * height) / density_));
  width = std::min<double>(width * swelling, bins_.columns);
  height = std::min<double>(height * swelling, bins_.rows);
  return {static_cast<float>(width), static_cast<float>(height),
          static_cast<float>(std::min(1.0, amount / (width * height)))};
}

void DensityField::add_spread(std::span<const Vec2> position, std::size_t begin, std::size_t end) {
  const int workers = static_cast<int>(tallies_.size());
  parallel_chunks(end - begin, kChargesPerTask, workers, [&](auto from, auto to, int worker) {
    spread_charges(layout_, std::span(charges_).subspan(begin + from, to - from),
                   &position[begin + from], fixed_point_scale_, tallies_[worker].data());
  });
  parallel_chunks(excess_.size(), kBinsPerTask, threads_, [&](auto from, auto to, int) {
    std::vector<std::int32_t>& sum = tallies_[0];
    for (std::vector<std::int32_t>& tally : std::span(tallies_).subspan(1)) {
      for (auto bin = from; bin < to; ++bin) sum[bin] += std::exchange(tally[bin], 0);
    }
    const float per_count = 1 / fixed_point_scale_;
    for (auto bin = from; bin < to; ++bin) {
      excess_[bin] += static_cast<float>(std::exchange(sum[bin], 0)) * per_count;
    }
  });
}

double DensityField::overflow(std::span<const Vec2> position) {
  std::ranges::transform(capacity_, excess_.begin(), std::negate<>());
  add_spread(position, 0, objects_);
  std::vector<double> sums((excess_.size() + kBinsPerTask - 1) / kBinsPerTask);
  parallel_chunks(excess_.size(), kBinsPerTask, threads_, [&](auto from, auto to, int) {
    float sum = 0;
    for (auto bin = from; bin < to; ++bin) sum += (excess_[bin] + std::abs(excess_[bin])) / 2;
    sums[from / kBinsPerTask] = sum;
  });
  return object_charge_ > 0 ? std::accumulate(sums.begin(), sums.end(), 0.0) / object_charge_ : 0;
}

void DensityField::scatter_fillers(std::span<Vec2> position, RandomStream& random) {
  overflow(position);
  std::vector<double> room_up_to(excess_.size());
  double room = 0;
  for (std::size_t bin = 0; bin < excess_.size(); ++bin) {
    room_up_to[bin] = room += std::max(0.0F, -excess_[bin]);
  }
  // In the order of the bins, which keeps the kernels' memory accesses close together.
  const std::size_t fillers = charges_.size() - objects_;
  for (std::size_t i = 0; i < fillers; ++i) {
    const double draw = room * (i + random.uniform()) / fillers;
    const auto bin =
        std::lower_bound(room_up_to.begin(), room_up_to.end() - 1, draw) - room_up_to.begin();
    const auto [row, column] = std::div(static_cast<int>(bin), layout_.stride);
    position[objects_ + i] = {
        static_cast<float>(column + random.uniform()) / layout_.bins_per_unit.x,
        static_cast<float>(row + random.uniform()) / layout_.bins_per_unit.y};
  }
}

double DensityField::update(std::span<const Vec2> position) {
  const double result = overflow(position);
  if (charges_.size() > objects_) add_spread(position, objects_, charges_.size());
  solver_.solve(excess_, field_);
  return result;
}

void DensityField::forces(std::span<const Vec2> position, std::size_t first,
                          std::span<Vec2> force) const {
  collect_forces(layout_, std::span(charges_).subspan(first, force.size()), &position[first],
                 field_.data(), force.data());
}

}  // namespace wireloom::place
