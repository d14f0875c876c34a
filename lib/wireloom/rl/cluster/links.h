#pragma once

#include <functional>
#include <memory>
#include <string>

#include "wireloom/rl/cluster/options.h"
#include "wireloom/rl/link.h"

// A run spread over machines. The learner puts each policy in the store, and deals a ticket for
// each episode among the shards. A collector takes tickets, fetches their policy from the store or
// a replica, and adds the episodes to a shard's stream. Without tickets it rests.

namespace wireloom::rl::cluster {

/// `folder`, which the learner has locked, tells one that is started again and takes the run over
/// at once from a second one, which is refused. Neither link calls a server before it is used.
std::unique_ptr<LearnerLink> learner_link(const Options& options, const std::string& folder);

std::unique_ptr<CollectorLink> collector_link(const Options& options);

/// A function that gives the run's newest policy, or nothing before the first. What an earlier
/// learner left on the server is not given, unless its run had ended, had the design of this hash,
/// and no new learner comes. It throws a SystemError once the learner or the store has been away
/// too long. Borrows `monitor`.
std::function<std::optional<Snapshot>()> policy_source(const Options& options,
                                                       const std::string& design_hash,
                                                       Monitor& monitor);

}  // namespace wireloom::rl::cluster
