#pragma once

#include "wireloom/base/json.h"
#include "wireloom/rl/cluster/options.h"
#include "wireloom/rl/learner.h"

namespace wireloom::rl {

/// All of rl-learn's work.
struct TrainingJob {
  /// Its settings and limits come from `given`, but for a time limit; they and `write_best` are set
  /// by the job.
  LearnOptions options;
  std::vector<NamedValue> given;

  // Where the episodes come from, if not from threads.
  std::optional<cluster::Options> servers;
  std::vector<std::string> episode_files;

  std::optional<std::string> output;  ///< For a copy of the last policy.
};

/// A policy file, or a folder that holds one.
Snapshot read_pretrained(std::string path, Monitor& monitor);

/// `figures` gets those of rl-learn(1). Throws a CheckFailure, after that, if training has ended
/// with no placement for some task.
LearnResult run_training(std::span<const Task> tasks, TrainingJob job, Json& figures,
                         Monitor& monitor);

}  // namespace wireloom::rl
