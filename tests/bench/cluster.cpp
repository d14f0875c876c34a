// Everything runs on this machine: the servers on loopback, and the 2,000 collectors as threads,
// each with connections of its own.

#include <fmt/format.h>
#include <sys/resource.h>

#include <barrier>
#include <deque>

#include "bench/runner.h"
#include "support/cluster_jobs.h"
#include "wireloom/base/json.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/rl/cluster/policy_feed.h"
#include "wireloom/rl/collector.h"

namespace wireloom::bench {
namespace {

using testing::JobLog;
using testing::MockCollector;
using testing::MockLearner;
using testing::RedisServer;

constexpr std::size_t kCollectors = 2000;
constexpr std::size_t kArianePolicyFloats = 5000;  // Its weights, and the clusters' places.

void require(bool condition, const char* what) {
  if (!condition) throw CheckFailure(what);
}

struct Servers {
  Servers(int shard_count, int cache_count) {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    for_learner.stores = {store.start().address()};
    for_learner.access.timeout_s = 60;
    for (int i = 0; i < shard_count; ++i) {
      for_learner.shards.push_back(others.emplace_back().start().address());
    }
    for_learner.work_timeout_s = 60;
    for (int i = 0; i < cache_count; ++i) {
      caches.push_back(others.emplace_back(store.replica_flags()).start().address());
    }
  }

  [[nodiscard]] rl::cluster::Options for_collector(std::size_t id) const {
    rl::cluster::Options options = for_learner;
    options.task_id = id;
    if (!caches.empty()) options.stores = caches;
    return options;
  }

  [[nodiscard]] double sent_by_store_mb() const {
    const std::string info = store.call({"INFO", "stats"}).text;
    const std::string key = "total_net_output_bytes:";
    return std::stod(info.substr(info.find(key) + key.size())) / 1e6;
  }

  // Whether all collectors are asking the shards, which come first among the others, for work.
  [[nodiscard]] bool all_waiting() const {
    const std::string key = "blocked_clients:";
    std::size_t waiting = 0;
    for (std::size_t i = 0; i < for_learner.shards.size(); ++i) {
      const std::string info = others[i].call({"INFO", "clients"}).text;
      waiting += std::stoul(info.substr(info.find(key) + key.size()));
    }
    return waiting == kCollectors;
  }

  RedisServer store;
  std::deque<RedisServer> others;
  rl::cluster::Options for_learner;
  std::vector<rl::cluster::Address> caches;
};

// Collectors that play in no time, so that only the carrying counts.
void ingest() {
  if (testing::skip_without_redis()) return;
  constexpr std::uint32_t kEpisodes = 6000;
  constexpr std::size_t kIterations = 3;
  for (const int shards : {1, 2, 4}) {
    const Servers servers(shards, 0);
    MockLearner learner(servers.for_learner);
    learner.publish(testing::mock_policy(0, 1, {"a"}, 0, kArianePolicyFloats));
    std::deque<MockCollector> collectors;
    for (std::size_t id = 0; id < kCollectors; ++id)
      collectors.emplace_back(servers.for_collector(id));
    require(testing::eventually([&] { return servers.all_waiting(); }), "a collector is missing");
    int id = 0;
    const double seconds = median_seconds(kIterations, [&] {
      require(learner.iterate(testing::mock_policy(++id, kEpisodes, {"a"}, 0, kArianePolicyFloats)),
              "an episode was lost");
    });
    learner.finish();
    std::size_t played = 0;
    for (MockCollector& collector : collectors) {
      require(collector.ends(), "a collector did not end");
      played += collector.played;
    }
    require(played == id * kEpisodes && learner.unwanted == 0, "an episode was played twice");
    print({fmt::format("2,000 collectors, {} shard(s): ingest", shards), "us an episode",
           1e6 * seconds / kEpisodes});
  }
}

// All collectors fetch a new policy at the same moment.
void read_policy(const char* name, std::size_t floats, int caches) {
  const Servers servers(1, caches);
  MockLearner learner(servers.for_learner);
  learner.publish(testing::mock_policy(0, 1, {"a"}, 0, floats));
  std::deque<rl::cluster::PolicyFeed> feeds;
  for (std::size_t id = 0; id < kCollectors; ++id) {
    auto& feed = feeds.emplace_back(servers.for_collector(id), [] { return false; });
    require(testing::eventually([&] { return feed.state().has_value(); }), "no policy came");
  }
  const double sent_mb = servers.sent_by_store_mb();
  learner.publish(testing::mock_policy(1, 1, {"a"}, 0, floats));
  for (int i = 0; i < 2; ++i) testing::eventually([&] { return feeds[i].fetch()->model_id == 1; });
  std::vector<double> ms(kCollectors);
  std::barrier together(kCollectors);
  std::vector<std::jthread> readers;
  readers.reserve(kCollectors);
  for (std::size_t id = 0; id < kCollectors; ++id) {
    readers.emplace_back([&, id] {
      together.arrive_and_wait();
      const Stopwatch clock;
      feeds[id].fetch();
      ms[id] = 1e3 * clock.seconds();
    });
  }
  readers.clear();
  std::ranges::sort(ms);
  const std::string row = fmt::format("2,000 reads of {}, {} caches: ", name, caches);
  print({row + "median", "ms", ms[kCollectors / 2]});
  print({row + "99th percentile", "ms", ms[kCollectors * 99 / 100]});
  print({row + "sent by the store", "MB", servers.sent_by_store_mb() - sent_mb});
}

void policy_reads() {
  if (testing::skip_without_redis()) return;
  for (const int caches : {0, 2}) read_policy("20 kB", kArianePolicyFloats, caches);
  for (const int caches : {0, 2}) read_policy("520 kB", 130'000, caches);
}

// The real rl-learn. The collectors really play, two at a time, and share one copy of the design.
void real_learner() {
  if (testing::skip_without_redis() ||
      testing::skip_without_public_data("placement/ariane133_ng45")) {
    return;
  }
  const std::string folder = testing::public_data("placement/ariane133_ng45/");
  const std::vector<rl::Task> tasks = {
      {formats::load_design({folder + "netlist.pb.txt.gz", folder + "initial.plc", {}}), "ariane"}};
  const Servers servers(2, 2);
  rl::Collector player(tasks);
  std::mutex adopting;
  std::string adopted;
  std::array<std::mutex, 2> cores;
  JobLog log;
  std::vector<std::jthread> collectors;
  collectors.reserve(kCollectors);
  for (std::size_t id = 0; id < kCollectors; ++id) {
    collectors.emplace_back([&, id] {
      const auto link = rl::cluster::collector_link(servers.for_collector(id));
      while (const auto work = link->next({tasks[0].hash, "ariane", 1}, log)) {
        {  // Nobody plays the old policy any more, as nothing is handed out twice.
          const std::lock_guard lock(adopting);
          if (adopted != work->policy->hash) player.adopt(work->policy);
          adopted = work->policy->hash;
        }
        std::unique_lock core(cores[work->numbers[0] % 2]);
        const rl::Episode episode = player.play(work->numbers[0]);
        core.unlock();
        link->submit({&episode, 1}, log);
      }
    });
  }
  const testing::TempDir dir;
  const auto learn = [&](const std::string& flags) {
    measure_command(dir,
                    R"(rl-learn --netlist-file "$DATA"/placement/ariane133_ng45/netlist.pb.txt.gz \
                         --init-placement "$DATA"/placement/ariane133_ng45/initial.plc \
                         --num-episodes-per-iteration 256 --num-iterations 4 --finish-moves 0 \
                         --report r.json )" +
                        flags);
    return Json::parse(dir.read("r.json"), {"r.json"})["figures"];
  };
  const Json cluster =
      learn(fmt::format("--root-dir cluster --work-timeout 600 --replay-buffer-server-address {} "
                        "--variable-container-server-address {}",
                        join(servers.for_learner.shards), join(servers.for_learner.stores)));
  collectors.clear();
  const Json alone = learn("--root-dir alone");
  require(cluster["policy_hash"] == alone["policy_hash"], "the cluster learned something else");
  const auto row = [&](const char* measure, const char* unit, const auto& figure) {
    print({measure, unit, figure(cluster), {}, "threads", figure(alone)});
  };
  row("Ariane, 2,000 collectors: the learner waits", "%",
      [](const Json& figures) { return 100 * figures["wait_share"].number().value(); });
  row("Ariane, 2,000 collectors: learning included", "ms an episode",
      [](const Json& figures) { return 1e3 / figures["episodes_per_second"].number().value(); });
}

const Benchmark kIngest("cluster/ingest", ingest);
const Benchmark kReads("cluster/policy", policy_reads);
const Benchmark kLearner("cluster/learner", real_learner);

}  // namespace
}  // namespace wireloom::bench
