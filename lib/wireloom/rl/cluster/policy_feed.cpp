#include "wireloom/rl/cluster/policy_feed.h"

#include <fmt/format.h>

#include "wireloom/base/hash.h"
#include "wireloom/rl/cluster/links.h"

namespace wireloom::rl::cluster {

ServerRing::ServerRing(std::string_view role, const std::vector<Address>& addresses,
                       const Options& options, const std::function<bool()>& cancelled)
    : home_(options.task_id.value_or(hash_text(process_name())) % addresses.size()),
      current_(home_) {
  for (const Address& address : addresses) {
    servers_.emplace_back(role, address, options.access, cancelled);
  }
}

Redis& ServerRing::current() {
  constexpr double kAwayS = 60;
  if (current_ != home_ && away_.seconds() > kAwayS) current_ = home_;
  return servers_[current_];
}

void ServerRing::turn() {
  if (current_ == home_) away_ = {};
  current_ = (current_ + 1) % servers_.size();
}

PolicyFeed::PolicyFeed(const Options& options, const std::function<bool()>& cancelled)
    : keys_(options.run), servers_("policy store", options.stores, options, cancelled) {}

std::string PolicyFeed::get(const std::string& key) {
  try {
    return servers_.current().call({"GET", key}).text;
  } catch (const Outage&) {
    servers_.turn();
    throw;
  }
}

std::optional<RunState> PolicyFeed::state() {
  const std::string text = get(keys_.policy_state());
  return RunState::parse(text, servers_.current().name());
}

std::shared_ptr<const Snapshot> PolicyFeed::fetch() {
  const std::string bytes = get(keys_.policy());
  if (bytes.empty()) return nullptr;
  try {
    return std::make_shared<const Snapshot>(decode_snapshot(bytes, {servers_.current().name()}));
  } catch (const InputError& error) {  // The learner will mend it.
    servers_.turn();
    throw Outage(error.what());
  }
}

std::function<std::optional<Snapshot>()> policy_source(const Options& options, Monitor& monitor) {
  const auto feed =
      std::make_shared<PolicyFeed>(options, [&monitor] { return monitor.stop_requested(); });
  return [feed, &monitor, run = options.run, patience = Patience(options.wait_limit_s),
          seen = std::optional<RunState>(), newest = std::optional<Snapshot>()]() mutable {
    try {
      if (const std::optional<RunState> state = feed->state(); state != seen) {
        if (const auto policy = feed->fetch()) newest = *policy;
        seen = state;
      }
      if (feed->learner_is_alive() || (newest && newest->last)) {
        patience.reset();
      } else {
        patience.wait_for(
            fmt::format("the learner of the run '{}' at {}", run, feed->servers().current().name()),
            monitor);
      }
    } catch (const Outage& outage) {
      if (!monitor.stop_requested()) patience.wait_for(outage.what(), monitor);
    }
    return newest;
  };
}

}  // namespace wireloom::rl::cluster
