#pragma once

#include <memory>
#include <string>

#include "wireloom/rl/cluster/options.h"
#include "wireloom/rl/link.h"

// A run spread over machines. The learner puts each policy in the store, and deals a ticket for
// each episode among the shards. A collector takes tickets, fetches their policy from the store or
// a replica, and adds the episodes to a shard's stream. Without tickets it rests.

namespace wireloom::rl::cluster {

/// `root_dir` tells a learner that is started again, which takes the run over at once, from a
/// second one, which is refused. Neither link calls a server before it is used.
std::unique_ptr<LearnerLink> learner_link(const Options& options, const std::string& root_dir);

std::unique_ptr<CollectorLink> collector_link(const Options& options);

}  // namespace wireloom::rl::cluster
