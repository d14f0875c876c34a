#pragma once

#include <optional>
#include <string>

#include "wireloom/base/file_claim.h"
#include "wireloom/rl/evaluation.h"
#include "wireloom/rl/events.h"
#include "wireloom/rl/ppo.h"

namespace wireloom::rl {

/// The files of one run, which lie in ROOT/SEED/.
struct RunPaths {
  RunPaths(const std::string& root, std::uint64_t seed);

  std::string folder;

  [[nodiscard]] std::string policy() const { return folder + "/policy.bin"; }
  [[nodiscard]] std::string checkpoint() const { return folder + "/checkpoint.bin"; }
  [[nodiscard]] std::string best_placement(std::size_t task) const;
};

/// What the logs say about one iteration.
struct IterationLog {
  std::span<const Episode> episodes;
  std::span<const Trial> trials;  ///< By task, or none.
  Losses losses;
  LossSettings loss;
  double steps_per_s = 0;
  double wait_s = 0;
  bool summarise = false;  ///< For TensorBoard too.
};

/// A learner's hold on its folder.
class RunFolder {
 public:
  /// Makes the folder. Throws a UsageError if another learner has it.
  explicit RunFolder(RunPaths paths);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  [[nodiscard]] const RunPaths& paths() const { return paths_; }
  [[nodiscard]] std::optional<Checkpoint> read() const;

  /// Drops what the logs hold beyond `run`. It comes before the rest.
  void open_logs(const Checkpoint& run, bool resumed);

  /// The checkpoint, and after it the policy, which so is never ahead.
  void save(Checkpoint& run);
  void save_policy(const Snapshot& policy) const;

  void log_iteration(const Checkpoint& run, const IterationLog& log);
  void log_trial(const Checkpoint& run, std::size_t task, const Design& design, const Trial& trial,
                 std::span<const Odds> first_odds);

 private:
  RunPaths paths_;
  std::optional<FileClaim> claim_;
  int lock_ = -1;
  std::optional<LogFile> metrics_;
  std::optional<EventFile> train_;
  std::vector<std::unique_ptr<EventFile>> collected_;  // By task.
  std::vector<std::unique_ptr<EventFile>> evaluated_;
};

}  // namespace wireloom::rl
