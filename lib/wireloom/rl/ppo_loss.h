#pragma once

#include <cmath>

namespace wireloom::rl {

struct LossSettings {
  float clipping = 0.2F;
  float value_weight = 0.5F;
  float entropy_weight = 0.01F;
};

/// What training knows about one step.
struct Target {
  float old_log_probability;
  float advantage;
  float value;  ///< The return.
};

struct LossSums {
  double policy = 0;
  double value = 0;
  double entropy = 0;
  double clipped = 0;  ///< Steps.
};

}  // namespace wireloom::rl
