#pragma once

#include <functional>

#include "wireloom/base/output_file.h"
#include "wireloom/rl/link.h"
#include "wireloom/rl/policy.h"

namespace wireloom::rl {

/// Plays the episodes of whichever snapshot it is given, on those of its designs that are `tasks`.
class Collector {
 public:
  /// Borrows `tasks`. With a `device` the policy differentiates there.
  explicit Collector(std::span<const Task> tasks, device::Device* device = nullptr)
      : tasks_(tasks), device_(device) {}

  /// Throws a UsageError if a task is not among the snapshot's designs.
  void adopt(std::shared_ptr<const Snapshot> snapshot);

  /// The result depends only on the snapshot and the number. Threads may call it at once.
  [[nodiscard]] Episode play(std::uint32_t number, std::unique_ptr<Trace>* trace = nullptr) const;

  /// It lasts while the snapshots' rules stay the same.
  [[nodiscard]] Policy& policy() const { return *policy_; }

 private:
  std::span<const Task> tasks_;
  device::Device* device_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::unique_ptr<Policy> policy_;
};

/// Plays what `link` assigns until it has no more. `inspect` sees each new policy first, and may
/// throw. Returns the number of episodes.
std::uint64_t collect(const Task& task, CollectorLink& link, int threads, Monitor& monitor,
                      const std::function<void(const Snapshot&)>& inspect = {});

/// Collectors that are threads of the learner. Borrows `tasks`.
std::unique_ptr<LearnerLink> thread_link(std::span<const Task> tasks, int threads);

/// One iteration's episodes from files, of which "-" is standard input.
std::unique_ptr<LearnerLink> file_link(std::vector<std::string> paths);

/// The other end: one iteration of `policy` to `out`, which it borrows. Of the design's episodes it
/// takes every `parts`-th, from number `part` on.
std::unique_ptr<CollectorLink> file_link(Snapshot policy, std::uint32_t part, std::uint32_t parts,
                                         OutputFile& out);

}  // namespace wireloom::rl
