#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/rl/cluster/shared_state.h"

namespace wireloom::rl::cluster {
namespace {

class StoreWorker {
 public:
  StoreWorker(SharedState& shared, Redis& redis, std::string learner)
      : shared_(shared), keys_(shared.keys), redis_(redis), learner_(std::move(learner)) {}

  void run() {
    std::unique_lock lock(shared_.mutex);
    shared_.for_servers.wait(lock, [&] { return shared_.closing || shared_.round; });
    while (!shared_.closing) {
      const RoundPointer round = shared_.round;
      const bool is_new = round != shared_.store.told;
      lock.unlock();
      std::string outage;
      try {
        hold_run(*round);
        keep_policy(*round, is_new);
      } catch (const Outage& error) {
        outage = error.what();
      }
      lock.lock();
      shared_.store.outage = outage;
      if (outage.empty()) shared_.store.told = round;
      shared_.for_servers.notify_all();
      shared_.for_learner.notify_all();
      shared_.for_servers.wait_for(lock, outage.empty() ? SharedState::kBeat : SharedState::kRetry,
                                   [&] { return shared_.closing || shared_.round != round; });
    }
    const bool answers = shared_.store.outage.empty();
    lock.unlock();
    if (answers) release_run();
  }

 private:
  void hold_run(const Round& round) {
    constexpr const char* kLapseMs = "6000";
    const std::string ours = round.state.session + " " + learner_;
    const std::vector<RedisCommand> look = {{{"GET", keys_.learner()}},
                                            {{"PTTL", keys_.learner()}}};
    const std::vector<RedisValue> seen = redis_.pipeline(look);
    const std::string& holder = seen[0].text;
    const std::string holder_name = holder.substr(holder.find(' ') + 1);
    // The lock on the directory shows that an earlier learner of that name is dead.
    if (holder == ours || (held_as_.empty() && holder_name == learner_)) {
      redis_.call({"SET", keys_.learner(), ours, "PX", kLapseMs});
    } else if (!holder.empty()) {
      const std::string message =
          fmt::format("{}: the run '{}' is held by the learner in {}", redis_.name(),
                      shared_.options.run, printable(holder_name));
      const bool renewed = holder == rival_ && seen[1].number > rival_left_ms_;
      rival_ = holder;
      rival_left_ms_ = seen[1].number;
      if (renewed) throw UsageError(message + "; give this one another --run-name");
      throw Outage(message);
    } else if (redis_.call({"SET", keys_.learner(), ours, "PX", kLapseMs, "NX"}).text != "OK") {
      throw Outage(redis_.name() + ": another learner is starting");
    }
    held_as_ = ours;
  }

  // A store that was restarted, or that evicts keys, may have lost it.
  void keep_policy(const Round& round, bool is_new) {
    const std::string state = round.state.text();
    if (is_new) {
      bytes_ = encode(*round.policy);
    } else {
      const RedisValue kept = redis_.call({"MGET", keys_.policy_state(), keys_.policy()});
      if (kept.items.size() == 2 && kept.items[0].text == state && kept.items[1].text == bytes_) {
        return;
      }
    }
    std::vector<RedisCommand> commands = {
        {{"MSET", keys_.policy(), bytes_, keys_.policy_state(), state}}};
    if (round.state.ended) {
      commands.push_back({{"EXPIRE", keys_.policy(), kKeepSeconds}});
      commands.push_back({{"EXPIRE", keys_.policy_state(), kKeepSeconds}});
    }
    redis_.pipeline(commands);
  }

  void release_run() {
    if (!held_as_.empty() && redis_.call({"GET", keys_.learner()}).text == held_as_) {
      redis_.call({"DEL", keys_.learner()});
    }
  }

  SharedState& shared_;
  const Keys& keys_;
  Redis& redis_;
  std::string learner_;
  std::string held_as_;
  std::string rival_;
  std::int64_t rival_left_ms_ = 0;
  std::string bytes_;
};

}  // namespace

void run_store_worker(SharedState& shared, Redis& redis, const std::string& learner) {
  StoreWorker(shared, redis, learner).run();
}

}  // namespace wireloom::rl::cluster
