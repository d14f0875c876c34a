#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "wireloom/rl/cluster/protocol.h"
#include "wireloom/rl/cluster/work_tracker.h"
#include "wireloom/rl/link.h"

// The learner has a thread for each server, so that a silent one holds up no other, and so that it
// shows signs of life while it trains.

namespace wireloom::rl::cluster {

/// One published policy.
struct Round {
  std::shared_ptr<const Snapshot> policy;
  RunState state;
};

using RoundPointer = std::shared_ptr<const Round>;

/// What the learner and those threads share.
struct SharedState {
  static constexpr std::chrono::seconds kBeat{1};
  static constexpr std::chrono::milliseconds kRetry{200};

  struct Server {
    RoundPointer told;   ///< The latest round that it has.
    std::string outage;  ///< Empty while it works.
  };

  explicit SharedState(const Options& settings)
      : options(settings),
        keys(settings.run),
        tracker(settings.shards.size(), settings.work_timeout_s),
        shards(settings.shards.size()) {}

  const Options options;
  const Keys keys;
  const Stopwatch clock;
  std::atomic<bool> closing = false;

  std::mutex mutex;  ///< Guards all below.
  std::condition_variable for_learner;
  std::condition_variable for_servers;
  RoundPointer round;
  WorkTracker tracker;
  Server store;
  std::vector<Server> shards;
  bool gathering = false;
  std::vector<Delivery> inbox;
  std::exception_ptr failure;  ///< One that no waiting cures.
};

/// Holds the run's name for `learner` and keeps the policy in the store, until the run closes.
void run_store_worker(SharedState& shared, Redis& redis, const std::string& learner);

/// Deals tickets to one shard and empties its stream, until the run closes.
void run_shard_worker(SharedState& shared, Redis& redis, std::size_t shard);

}  // namespace wireloom::rl::cluster
