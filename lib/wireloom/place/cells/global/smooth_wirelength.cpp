#include "wireloom/place/cells/global/smooth_wirelength.h"

#include <algorithm>
#include <numeric>

#include "wireloom/base/threads.h"
#include "wireloom/place/cells/global/kernels.h"

namespace wireloom::place {
namespace {

constexpr std::size_t kWidth = NetBatches::kWidth;
constexpr std::size_t kSlotsPerTask = 16384;

}  // namespace

SmoothWirelength::SmoothWirelength(const CellProblem& problem, double unit_um, std::uint32_t anchor,
                                   int threads)
    : unit_um_(unit_um), anchor_(anchor), threads_(threads) {
  set_nets(problem, problem.nets);
}

void SmoothWirelength::set_nets(const CellProblem& problem, const PinNets& nets) {
  // By falling size.
  const auto rank = [&](NetId net) { return kMaxPins - (nets.start[net + 1] - nets.start[net]); };
  std::vector<std::uint32_t> next(kMaxPins + 2);
  double total_weight = 0;
  for (NetId net = 0; net < nets.net_count(); ++net) {
    if (rank(net) > kMaxPins) continue;
    ++next[rank(net) + 1];
    total_weight += nets.weight[net];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<NetId> order(next.back());
  for (NetId net = 0; net < nets.net_count(); ++net) {
    if (rank(net) <= kMaxPins) order[next[rank(net)]++] = net;
  }
  if (unit_weight_ == 0) unit_weight_ = total_weight > 0 ? total_weight / order.size() : 1;
  batches_ = {};
  first_batch_ = {0};
  for (std::size_t first = 0; first < order.size(); first += kWidth) {
    const std::size_t count = std::min(kWidth, order.size() - first);
    add_batch(problem, nets, std::span(order).subspan(first, count));
    const std::size_t slots = batches_.first_slot.back() - batches_.first_slot[first_batch_.back()];
    if (slots >= kSlotsPerTask || first + count == order.size()) {
      first_batch_.push_back(batches_.first_slot.size() - 1);
    }
  }
  slot_gradient_.resize(batches_.first_slot.back());
  index_pins(problem.object_count());
}

void SmoothWirelength::add_batch(const CellProblem& problem, const PinNets& all,
                                 std::span<const NetId> nets) {
  const Point corner{problem.region_um.x0, problem.region_um.y0};
  const auto pins = [&](std::size_t lane) {
    const NetId net = nets[std::min(lane, nets.size() - 1)];
    return std::pair(all.start[net], all.start[net + 1] - all.start[net]);
  };
  for (std::size_t lane = 0; lane < kWidth; ++lane) {
    const bool used = lane < nets.size();
    batches_.pins.push_back(used ? pins(lane).second : 1);
    batches_.weight.push_back(used ? all.weight[nets[lane]] / unit_weight_ : 0);
  }
  for (std::uint32_t k = 0; k < pins(0).second; ++k) {
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      const auto [first, count] = pins(lane);
      const std::uint32_t pin = first + (k < count && lane < nets.size() ? k : 0);
      const bool fixed = all.node[pin] == problem.anchor();
      const Point offset = all.offset_um[pin] - (fixed ? corner : Point{});
      batches_.coordinate.push_back(2 * (fixed ? anchor_ : all.node[pin]));
      batches_.offset_x.push_back(offset.x / unit_um_);
      batches_.offset_y.push_back(offset.y / unit_um_);
    }
  }
  batches_.first_slot.push_back(batches_.coordinate.size());
}

void SmoothWirelength::index_pins(std::uint32_t objects) {
  const auto for_each_pin = [&](auto visit) {
    for (std::size_t net = 0; net < batches_.pins.size(); ++net) {
      const std::size_t first = batches_.first_slot[net / kWidth] + net % kWidth;
      for (std::size_t k = 0; k < static_cast<std::size_t>(batches_.pins[net]); ++k) {
        const std::uint32_t object = batches_.coordinate[first + k * kWidth] / 2;
        if (object < objects) visit(object, first + k * kWidth, batches_.weight[net]);
      }
    }
  };
  first_pin_.assign(objects + 1, 0);
  stiffness_.assign(objects, 0);
  for_each_pin([&](std::uint32_t object, std::size_t, float weight) {
    ++first_pin_[object + 1];
    stiffness_[object] += weight;
  });
  std::partial_sum(first_pin_.begin(), first_pin_.end(), first_pin_.begin());
  slot_of_pin_.resize(first_pin_.back());
  std::vector<std::uint32_t> next = first_pin_;
  for_each_pin(
      [&](std::uint32_t object, std::size_t slot, float) { slot_of_pin_[next[object]++] = slot; });
}

double SmoothWirelength::update(std::span<const Vec2> position, float gamma) {
  std::vector<double> length(first_batch_.size() - 1);
  parallel_for(length.size(), threads_, [&](std::size_t task, int) {
    length[task] = net_gradients(batches_, first_batch_[task], first_batch_[task + 1], position,
                                 gamma, slot_gradient_);
  });
  return std::accumulate(length.begin(), length.end(), 0.0);
}

}  // namespace wireloom::place
