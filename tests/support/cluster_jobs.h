#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <numeric>
#include <thread>

#include "support/redis_server.h"
#include "support/shell.h"
#include "wireloom/rl/cluster/links.h"

// A learner and collectors that use the real links, but neither learn nor play.

namespace wireloom::testing {

class JobLog : public Monitor {
 public:
  void warn(std::string_view message) override { note(message); }
  void note(std::string_view message) override {
    const std::lock_guard lock(mutex_);
    (text_ += message) += '\n';
  }
  [[nodiscard]] bool stop_requested() const override { return stop; }

  [[nodiscard]] bool has(std::string_view part) {
    const std::lock_guard lock(mutex_);
    return contains(text_, part);
  }

  std::atomic<bool> stop = false;

 private:
  std::mutex mutex_;
  std::string text_;
};

/// `variant` changes the weights alone.
inline std::shared_ptr<const rl::Snapshot> mock_policy(
    std::uint64_t model_id, std::uint32_t episodes, const std::vector<std::string>& designs = {"a"},
    float variant = 0, std::size_t weights = 236) {
  rl::Snapshot policy;
  policy.model_id = model_id;
  policy.episodes = episodes;
  policy.weights.assign(weights, variant);
  for (const std::string& design : designs) {
    policy.stages.push_back({design, design + ".pb.txt", {0}, {{}}});
  }
  policy.seal();
  return std::make_shared<const rl::Snapshot>(std::move(policy));
}

/// As large as one of Ariane's.
inline std::vector<rl::Episode> mock_episodes(const rl::Assignment& work) {
  constexpr std::size_t kSteps = 133;
  std::vector<rl::Episode> episodes;
  for (const std::uint32_t number : work.numbers) {
    rl::Episode& episode = episodes.emplace_back();
    episode.design_hash = work.policy->stages[work.policy->design_of(number)].design_hash;
    episode.policy_hash = work.policy->hash;
    episode.model_id = work.policy->model_id;
    episode.number = number;
    episode.actions.assign(kSteps, 500);
    episode.log_probabilities.assign(kSteps, -1);
    episode.rewards.assign(kSteps, -1);
  }
  return episodes;
}

/// Collects in a thread until training ends or it is destroyed.
class MockCollector {
 public:
  explicit MockCollector(const rl::cluster::Options& options, const std::string& design = "a",
                         std::size_t most = 1)
      : done_(std::async(std::launch::async, [this, options, design, most] {
          const auto link = rl::cluster::collector_link(options);
          while (const auto work = link->next({design, design + ".pb.txt", most}, log)) {
            played += work->numbers.size();
            link->submit(mock_episodes(*work), log);
          }
        })) {}
  ~MockCollector() { log.stop = true; }

  /// Whether it ends by itself within a minute. Throws what it threw.
  bool ends() {
    if (done_.wait_for(std::chrono::minutes(1)) != std::future_status::ready) return false;
    done_.get();
    return true;
  }

  JobLog log;
  std::atomic<std::size_t> played = 0;

 private:
  std::future<void> done_;
};

class MockLearner {
 public:
  explicit MockLearner(const rl::cluster::Options& options, const std::string& folder = "run")
      : link(rl::cluster::learner_link(options, folder)) {}

  void publish(const std::shared_ptr<const rl::Snapshot>& next) {
    policy = next;
    missing.resize(policy->episodes);
    std::iota(missing.begin(), missing.end(), 0);
    link->publish(policy, log);
  }

  /// True once the iteration is full.
  bool gather() {
    if (missing.empty()) return true;
    for (const rl::Delivery& delivery : link->gather(missing, log)) {
      try {
        const rl::Episode episode = rl::decode_episode(delivery.bytes, delivery.source);
        const auto at = std::ranges::lower_bound(missing, episode.number);
        if (episode.policy_hash == policy->hash && at != missing.end() && *at == episode.number) {
          missing.erase(at);
        } else {
          ++unwanted;
        }
      } catch (const InputError& error) {
        log.warn(error.what());
      }
    }
    return missing.empty();
  }

  /// False if it is not full within a minute.
  bool fill() {
    for (const Stopwatch clock; clock.seconds() < 60;) {
      if (gather()) return true;
    }
    return false;
  }

  bool iterate(const std::shared_ptr<const rl::Snapshot>& next) {
    publish(next);
    return fill();
  }

  /// Gathers until `log` has the text, for up to a minute.
  bool gather_until(JobLog& job, std::string_view text) {
    return eventually([&] {
      gather();
      return job.has(text);
    });
  }

  void finish() { link->finish(policy, log); }

  JobLog log;
  std::unique_ptr<rl::LearnerLink> link;
  std::shared_ptr<const rl::Snapshot> policy;
  std::vector<std::uint32_t> missing;
  std::size_t unwanted = 0;  ///< Episodes that were stale or came twice.
};

}  // namespace wireloom::testing
