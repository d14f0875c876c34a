#pragma once

#include "wireloom/rl/env/environment.h"

namespace wireloom::rl {

/// What a step of all episodes gives. Each array has a part for each episode, and that of an
/// unobserved map is empty.
struct BatchStep {
  std::vector<std::int8_t> masks;
  std::vector<float> wires;
  std::vector<float> densities;
  std::vector<float> features;
  std::vector<float> nodes;

  std::vector<std::int64_t> turns;    ///< The macros placed so far.
  std::vector<std::int64_t> actions;  ///< As taken; -1 for an episode that has just begun.
  std::vector<double> rewards;
  std::vector<std::uint8_t> over;
  std::vector<double> costs;  ///< The proxy cost of a whole episode, else NaN.
};

/// Episodes that are stepped side by side. Borrows the environment.
class RolloutBatch {
 public:
  RolloutBatch(const Environment& environment, std::size_t count, int threads);

  /// Begins again the episodes that are marked in `chosen`.
  BatchStep reset(std::span<const std::uint8_t> chosen);

  /// An illegal action becomes the nearest legal one. An episode that is over begins again, and its
  /// action is ignored. Throws a UsageError, before any step, for a number that is no action.
  BatchStep step(std::span<const std::int64_t> actions);

  [[nodiscard]] const Rollout& operator[](std::size_t index) const { return *rollouts_.at(index); }

 private:
  template <typename Advance>
  BatchStep advance_all(std::size_t given, const Advance& advance);

  const Environment& environment_;
  std::vector<std::optional<Rollout>> rollouts_;
  int threads_;
};

}  // namespace wireloom::rl
