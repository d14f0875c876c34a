#pragma once

#include <optional>
#include <vector>

#include "wireloom/timing/timer.h"

namespace wireloom::timing {

struct Smoothing {
  /// How gradually an endpoint begins to count, as a share of the clock's period. The default is
  /// about the error of Mode::kBuffered, which makes the smooth TNS the one to be expected.
  double endpoints = 0.02;
  /// Likewise how much earlier a signal may come than the latest and still share its weight.
  double paths = 0.01;
  double wanted_slack_ns = 0;  ///< An endpoint with less counts as failing.
};

struct Gradient {
  double smooth_tns_ns = 0;
  /// By connection: the nanoseconds of smooth TNS that are lost for each micron that it moves away
  /// from its driver, which is in Graph::drivers. Never negative, and 0 where there is no driver.
  std::vector<float> weights;
};

/// Of the timer's last run: the sum of -t ln(1 + exp(-slack / t)) over the endpoints.
double smooth_tns_ns(const Timer& timer, const Smoothing& smoothing = {});

/// Of the timer's last run, on its threads. If no endpoint fails, the weights are those of a clock
/// that the worst one just meets.
Gradient gradient(const Timer& timer, const Smoothing& smoothing = {});

}  // namespace wireloom::timing
