#pragma once

#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"
#include "wireloom/rl/checkpoint.h"
#include "wireloom/rl/task.h"

// What the jobs of learning, collecting and evaluating share: their designs, and their results.

namespace wireloom::rl {

struct TaskSources {
  std::vector<std::string> netlists;
  std::vector<std::string> placements;  ///< For each netlist, or for none.
  StatedSettings settings;
  std::optional<Floorplan> floorplan;
  std::optional<Size> spacing_um;
};

/// Takes the bindings that concern macros out of `given`. What `sources` states beats them.
std::vector<Task> load_tasks(const TaskSources& sources, std::vector<NamedValue>& given,
                             Monitor& monitor);

/// For a job that takes its rules from a policy: throws unless those that the user gave agree.
void check_rules(Rules actual, std::span<const NamedValue> given);

void write_placement(OutputFile out, const Task& task, const Finished& finished,
                     std::uint64_t train_step);

/// The costs, those `before_finishing`, and those of the task's `start` if that is whole.
Json figures_of(const Task& task, const Finished& finished, const cost::Weights& weights);

/// The same in a line, which says whether the start or the result is lower.
std::string describe(const Task& task, const Finished& finished, const cost::Weights& weights);

}  // namespace wireloom::rl
