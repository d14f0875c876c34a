#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "wireloom/rl/cluster/protocol.h"
#include "wireloom/rl/snapshot.h"

namespace wireloom::rl::cluster {

/// Servers that can stand in for each other. A job has its own one, turns to the next when that
/// fails, and tries its own again after a minute.
class ServerRing {
 public:
  ServerRing(std::string_view role, const std::vector<Address>& addresses, const Options& options,
             const std::function<bool()>& cancelled);

  Redis& current();
  void turn();
  [[nodiscard]] std::size_t size() const { return servers_.size(); }

 private:
  std::vector<Redis> servers_;
  std::size_t home_;
  std::size_t current_;
  Stopwatch away_;
};

/// Reads a run's policies from the store or its replicas. A method that throws an Outage tries the
/// next of them the next time.
class PolicyFeed {
 public:
  PolicyFeed(const Options& options, const std::function<bool()>& cancelled);

  /// Nothing if no learner has published.
  std::optional<RunState> state();

  /// Fetches what the server has now, which on a replica may be old. Null if it has none.
  std::shared_ptr<const Snapshot> fetch();

  [[nodiscard]] bool learner_is_alive() { return !get(keys_.learner()).empty(); }

  ServerRing& servers() { return servers_; }

 private:
  std::string get(const std::string& key);

  Keys keys_;
  ServerRing servers_;
};

}  // namespace wireloom::rl::cluster
