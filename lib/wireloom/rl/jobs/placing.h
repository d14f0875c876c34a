#pragma once

#include "wireloom/base/json.h"
#include "wireloom/rl/cluster/options.h"
#include "wireloom/rl/evaluation.h"

namespace wireloom::rl {

/// Each pass starts from the last, so an unseen design gains from several. So many take a few
/// seconds on a design of a thousand nodes.
constexpr int kShippedPasses = 10;

/// All of rl-eval's work. With no source of a policy and no baseline, the shipped policy plays.
struct PlacingJob {
  std::optional<std::string> policy_file;
  std::optional<std::string> root;  ///< The run is in its folder of the seed.
  std::optional<cluster::Options> servers;
  bool follow = false;  ///< Go on with each new policy until the run ends.
  double wait_limit_s = cluster::Options{}.wait_limit_s;

  std::vector<NamedValue> given;  ///< Rules, and settings of the finishing.
  EvalOptions options;            ///< The job sets all but its baseline, seed and threads.
  std::optional<int> passes;      ///< By default 1, or kShippedPasses with the shipped policy.
  std::optional<int> samples;     ///< By default 16, or none with the shipped policy.
  std::optional<double> time_limit_s;
  double seconds_spent = 0;  ///< Of that limit, before the call.
  bool polish = false;       ///< By coordinate descent.

  std::optional<std::string> output;
  std::optional<std::string> save_folder;  ///< For each new best.
};

/// The best placement. `figures` gets those of rl-eval(1). Throws a CheckFailure if there is none.
Placement run_placing(const Task& task, PlacingJob job, Json& figures, Monitor& monitor);

}  // namespace wireloom::rl
