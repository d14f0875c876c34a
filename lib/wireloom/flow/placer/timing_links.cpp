#include "wireloom/flow/placer/timing_links.h"

#include <numeric>

namespace wireloom::flow {

void TimingLinks::update(const chip::Poses& poses, double share,
                         const timing::Smoothing& smoothing) {
  constexpr double kMaxWeight = 30;  // A stiffer link shortens the placer's steps for all cells.
  timer_.run(poses);
  const std::vector<float> slopes = gradient(timer_, smoothing).weights;
  const double total = std::accumulate(slopes.begin(), slopes.end(), 0.0);
  if (total <= 0) return;
  const double unit = strength_ * timer_.graph().chip.nets.count() / total;
  weights_.resize(slopes.size());
  for (std::size_t i = 0; i < slopes.size(); ++i)
    weights_[i] +=
        static_cast<float>(share * (std::min(kMaxWeight, slopes[i] * unit) - weights_[i]));
}

std::vector<place::Link> TimingLinks::links() const {
  constexpr float kMinWeight = 0.03F;  // Weaker ones are many, and cost more time than they gain.
  const timing::Graph& graph = timer_.graph();
  const auto& connections = graph.chip.nets.connections;
  std::vector<place::Link> links;
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    if (weights_[i] > kMinWeight)
      links.push_back({connections[graph.drivers[i]], connections[i], weights_[i]});
  }
  return links;
}

bool TimingLinks::follow(double overflow, const std::function<const chip::Poses&()>& poses) {
  constexpr double kMostOverflow = 0.65;  // Above it, wires are too short to say anything.
  constexpr double kShare = 0.2;  // Else a path that is mended loses its weight, and comes back.
  if (overflow > kMostOverflow) return false;
  update(poses(), kShare);
  return true;
}

}  // namespace wireloom::flow
