#include "wireloom/rl/cluster/policy_feed.h"

#include <fmt/core.h>

#include <thread>

#include "wireloom/base/hash.h"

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

}  // namespace wireloom::rl::cluster
