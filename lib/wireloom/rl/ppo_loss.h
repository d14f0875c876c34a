#pragma once

#include <cmath>

#include "wireloom/device/portable.h"

// The loss of one step under proximal policy optimisation (Schulman et al., 2017), and its slopes.

namespace wireloom::rl {

/// A clipping of 0 is none.
struct LossSettings {
  float ratio_clipping = 0.2F;
  float value_weight = 0.5F;
  float entropy_weight = 0.01F;
  float kl_weight = 0;
  float value_clipping = 0;
  float log_probability_clipping = 0;
  bool exact = false;  ///< Leave out no candidate, however unlikely.
};

/// What training knows about one step.
struct Target {
  float old_log_probability;
  float advantage;
  float old_value;
  float value;  ///< What the critic should say.
};

/// Over some steps, without the terms' weights.
struct LossSums {
  double policy = 0;
  double value = 0;
  double entropy = 0;
  double kl = 0;
  double clipped = 0;  ///< Steps.

  WIRELOOM_HOST_DEVICE void operator+=(const LossSums& other) {
    policy += other.policy;
    value += other.value;
    entropy += other.entropy;
    kl += other.kl;
    clipped += other.clipped;
  }

  [[nodiscard]] LossSums times(double factor) const {
    return {policy * factor, value * factor, entropy * factor, kl * factor, clipped * factor};
  }

  [[nodiscard]] double total(const LossSettings& loss) const {
    return policy + loss.value_weight * value - loss.entropy_weight * entropy + loss.kl_weight * kl;
  }
};

WIRELOOM_HOST_DEVICE inline float clipped_to(float value, float reach) {
  return reach > 0 ? fminf(fmaxf(value, -reach), reach) : value;
}

/// Adds the actor's terms to `sums`. Returns the loss's slope by the action's log-probability.
WIRELOOM_HOST_DEVICE inline float actor_slope(float log_probability, float entropy,
                                              const Target& target, const LossSettings& loss,
                                              LossSums& sums) {
  constexpr float kMostLogRatio = 20;  // Keeps the ratio finite.
  const float now = clipped_to(log_probability, loss.log_probability_clipping);
  const float log_ratio = fminf(
      now - clipped_to(target.old_log_probability, loss.log_probability_clipping), kMostLogRatio);
  const float ratio = expf(log_ratio);
  const bool outside = loss.ratio_clipping > 0 && fabsf(ratio - 1) > loss.ratio_clipping;
  const bool held = outside && (ratio > 1) == (target.advantage > 0);
  sums.policy -= target.advantage * (held ? 1 + clipped_to(ratio - 1, loss.ratio_clipping) : ratio);
  sums.entropy += entropy;
  sums.kl += ratio - 1 - log_ratio;  // Its mean over sampled actions is KL(old, new).
  sums.clipped += outside ? 1 : 0;
  if (now != log_probability) return 0;
  return (held ? 0 : -target.advantage * ratio) + loss.kl_weight * (ratio - 1);
}

/// The slope by one candidate's logit, but for `actor`, which the chosen one has to add.
WIRELOOM_HOST_DEVICE inline float logit_slope(float actor, float probability, float log_probability,
                                              float entropy, const LossSettings& loss) {
  return probability * (loss.entropy_weight * (log_probability + entropy) - actor);
}

/// Adds the critic's term to `sums`. Returns the loss's slope by the value.
WIRELOOM_HOST_DEVICE inline float critic_slope(float value, const Target& target,
                                               const LossSettings& loss, LossSums& sums) {
  const float error = value - target.value;
  const float change = value - target.old_value;
  const float held_error = error - (change - clipped_to(change, loss.value_clipping));
  const bool held = fabsf(held_error) > fabsf(error);
  sums.value += held ? held_error * held_error : error * error;
  return held ? 0 : 2 * loss.value_weight * error;
}

}  // namespace wireloom::rl
