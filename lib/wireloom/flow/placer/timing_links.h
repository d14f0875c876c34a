#pragma once

#include <vector>

#include "wireloom/place/cells/chip/chip_cells.h"
#include "wireloom/timing/gradient.h"

namespace wireloom::flow {

/// Pulls late sinks to their drivers, by the gradient of the smooth TNS. Borrows the graph.
class TimingLinks {
 public:
  /// The links' weights add up to `strength` times the number of nets.
  TimingLinks(const timing::Graph& graph, double strength, int threads)
      : timer_(graph, threads), strength_(strength) {}

  /// Times `poses`, and blends their gradient into the weights with this share.
  void update(const chip::Poses& poses, double share, const timing::Smoothing& smoothing = {});

  [[nodiscard]] std::vector<place::Link> links() const;

  /// For the feedback of the global placer. Returns whether the links have changed.
  bool follow(double overflow, const std::function<const chip::Poses&()>& poses);

 private:
  timing::Timer timer_;
  double strength_;
  std::vector<float> weights_;  // By connection.
};

}  // namespace wireloom::flow
