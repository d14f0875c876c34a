#pragma once

#include <optional>
#include <vector>

#include "wireloom/tabular/model.h"

namespace wireloom::tabular {

struct SafeOptions {
  double gamma = 0.95;

  /// Whether the discount is what the user wants to maximise. If not, choices that the log leaves
  /// in doubt are made for the undiscounted return, provided that episodes end.
  bool gamma_is_goal = false;

  /// The rows that support an action. By default Coverage::kRare, or one where the log shows a
  /// world without chance.
  std::optional<std::uint32_t> min_count{};
};

/// A policy that rests only on what its log shows well. The vectors have an entry for each pair.
struct SafePolicy {
  std::vector<double> q;  ///< On the logged model, if the policy is followed after that action.
  std::vector<double> probability;
  std::vector<std::uint8_t> supported;
  std::size_t thin_states = 0;      ///< With some action that is not well covered.
  std::size_t fallback_states = 0;  ///< Of those, where it does as the log did.
};

/// Where every logged action of a state is well covered it takes the best, as certainty
/// equivalence does. Elsewhere it takes the supported action with the highest lower bound, or else
/// acts as the log did. See wireloom-offline(7).
SafePolicy learn_safe_policy(const Log& log, const Pairs& pairs, const SafeOptions& options,
                             int threads, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
