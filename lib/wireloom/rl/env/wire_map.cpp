#include "wireloom/rl/env/wire_map.h"

#include <algorithm>
#include <optional>

namespace wireloom::rl {
namespace {

void extend(std::optional<Box>& box, Point point) {
  const Box own = Box::around(point, {});
  box = box ? hull(*box, own) : own;
}

struct Span {
  double low;
  double high;
};

void add_growth(double weight, Span own, Span others, std::span<const double> centres,
                std::span<double> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] += weight * (std::max(centres[i] + own.high - others.high, 0.0) +
                         std::max(others.low - centres[i] - own.low, 0.0));
  }
}

}  // namespace

WireMap::WireMap(PinNets nets, std::size_t nodes) : nets_(std::move(nets)), nets_of_(nodes) {
  for (NetId net = 0; net < nets_.net_count(); ++net) {
    for (std::uint32_t pin = nets_.start[net]; pin < nets_.start[net + 1]; ++pin) {
      std::vector<NetId>& own = nets_of_[nets_.node[pin]];
      if (own.empty() || own.back() != net) own.push_back(net);
    }
  }
}

void WireMap::grow(NodeId macro, const Placement& placement, std::span<double> xs,
                   std::span<double> ys) const {
  const std::vector<double> x_um(xs.begin(), xs.end());
  const std::vector<double> y_um(ys.begin(), ys.end());
  std::ranges::fill(xs, 0);
  std::ranges::fill(ys, 0);
  double anywhere_um = 0;  // Of nets that have no other pin yet.
  for (const NetId net : nets_of_[macro]) {
    std::optional<Box> own;  // From the macro's centre.
    std::optional<Box> others;
    for (std::uint32_t pin = nets_.start[net]; pin < nets_.start[net + 1]; ++pin) {
      const NodeId node = nets_.node[pin];
      const Point offset = turned(nets_.offset_um[pin], placement.orientation[node]);
      if (node == macro) {
        extend(own, offset);
      } else if (placement.is_placed(node)) {
        extend(others, placement.centre_um[node] + offset);
      }
    }
    const double weight = nets_.weight[net];
    if (others) {
      add_growth(weight, {own->x0, own->x1}, {others->x0, others->x1}, x_um, xs);
      add_growth(weight, {own->y0, own->y1}, {others->y0, others->y1}, y_um, ys);
    } else {
      anywhere_um += weight * (own->size().width + own->size().height);
    }
  }
  for (double& sum : xs) sum += anywhere_um;
}

}  // namespace wireloom::rl
