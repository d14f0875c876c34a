#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/rl/episode.h"
#include "wireloom/rl/snapshot.h"

// The two ends of the way between a learner and its collectors: threads, a pipe or a cluster. A
// link only carries. The learner decodes and checks what arrives, and drops, with a count for each
// cause, what is corrupt, stale, foreign or repeated. One thread uses a link.

namespace wireloom::rl {

struct Trace;

/// An encoded episode, unchecked.
struct Delivery {
  std::string bytes;
  Location source;  ///< For messages: a file, or a shard and an entry.
};

class LearnerLink {
 public:
  virtual ~LearnerLink() = default;

  /// Begins an iteration. Whatever was handed out or stored for an earlier policy is void. A
  /// resumed learner may publish an old model_id again, with the same hash or another.
  virtual void publish(const std::shared_ptr<const Snapshot>& policy, Monitor& monitor) = 0;

  /// Sees to it that the episodes numbered `missing` (ascending, never empty) get played, and
  /// returns some that have arrived. The learner calls it until none is missing, so a number that
  /// is still listed after its delivery was refused and must be handed out again.
  ///
  /// It may return nothing, and must do so soon after a stop request. It should not wait for more
  /// than about a second, since the learner's time limit is checked between calls. It says through
  /// `monitor` what it waits for, and throws a SystemError when it gives up.
  virtual std::vector<Delivery> gather(std::span<const std::uint32_t> missing,
                                       Monitor& monitor) = 0;

  /// Whether it plays the episodes itself. Each rank may then have one, and what the learner has
  /// refused once is not worth asking for again.
  [[nodiscard]] virtual bool is_local() const { return false; }

  /// A local link has the observations of what it delivered, which spares the learner a replay.
  [[nodiscard]] virtual const Trace* trace_of(std::uint32_t /*number*/) const { return nullptr; }

  /// Training is over, and `policy` is its result: collectors are to exit. It is not called when
  /// the learner is interrupted or fails, since it may be started again.
  virtual void finish(const std::shared_ptr<const Snapshot>& policy, Monitor& monitor) = 0;
};

struct Assignment {
  std::shared_ptr<const Snapshot> policy;  ///< Keep the pointer while the policy stays the same.
  std::vector<std::uint32_t> numbers;
};

/// What a collector can play.
struct Offer {
  std::string design_hash;  ///< See Snapshot::find_design() and design_of().
  std::string design_name;
  std::size_t most = 1;  ///< Episodes at a time: its threads.
};

class CollectorLink {
 public:
  virtual ~CollectorLink() = default;

  /// Waits for from 1 to `offer.most` episodes to play on that design. Nothing once training has
  /// ended, or after a stop request.
  virtual std::optional<Assignment> next(const Offer& offer, Monitor& monitor) = 0;

  /// The episodes of the latest assignment, in its order. Losing them only delays the learner.
  virtual void submit(std::span<const Episode> episodes, Monitor& monitor) = 0;
};

}  // namespace wireloom::rl
