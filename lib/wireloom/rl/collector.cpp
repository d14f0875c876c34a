#include "wireloom/rl/collector.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/text.h"
#include "wireloom/base/threads.h"
#include "wireloom/rl/frame.h"

namespace wireloom::rl {
namespace {

constexpr std::uint64_t kEpisodeStream = 1;

bool same_rules(Rules a, Rules b) { return values_of(settings_of(a)) == values_of(settings_of(b)); }

bool play_alike(const Stage& a, const Stage& b) {
  return a.order == b.order && a.poses == b.poses && a.density_threshold == b.density_threshold &&
         a.congestion_threshold == b.congestion_threshold;
}

class ThreadLink final : public LearnerLink {
 public:
  ThreadLink(std::span<const Task> tasks, int threads) : collector_(tasks), threads_(threads) {}

  void publish(const std::shared_ptr<const Snapshot>& policy, Monitor& /*monitor*/) override {
    collector_.adopt(policy);
    traces_.resize(policy->episodes);
  }

  std::vector<Delivery> gather(std::span<const std::uint32_t> missing, Monitor& monitor) override {
    const Stopwatch clock;
    std::vector<Delivery> deliveries(missing.size());
    parallel_for(missing.size(), threads_, [&](std::size_t i, int) {
      if (monitor.stop_requested() || (i > 0 && clock.seconds() > 1)) return;
      deliveries[i] = {encode(collector_.play(missing[i], &traces_[missing[i]])),
                       {"a collector thread"}};
    });
    std::erase_if(deliveries, [](const Delivery& delivery) { return delivery.bytes.empty(); });
    return deliveries;
  }

  [[nodiscard]] bool is_local() const override { return true; }
  [[nodiscard]] const Trace* trace_of(std::uint32_t number) const override {
    return traces_[number].get();
  }
  void finish(const std::shared_ptr<const Snapshot>& /*policy*/, Monitor& /*monitor*/) override {}

 private:
  Collector collector_;
  int threads_;
  std::vector<std::unique_ptr<Trace>> traces_;
};

class FileReader final : public LearnerLink {
 public:
  explicit FileReader(std::vector<std::string> paths) : paths_(std::move(paths)) {}

  void publish(const std::shared_ptr<const Snapshot>& policy, Monitor& /*monitor*/) override {
    policy_ = policy;
  }

  std::vector<Delivery> gather(std::span<const std::uint32_t> missing, Monitor& monitor) override {
    if (next_path_ == paths_.size()) {
      throw InputError(
          {last_name_},
          fmt::format(
              "the input ends without {} of the {} episodes of policy {}, such as number {}",
              missing.size(), policy_->episodes, policy_->model_id, missing[0]));
    }
    // All at once, so that no writer of a pipe is left with a surplus.
    std::vector<Delivery> deliveries;
    for (; next_path_ < paths_.size(); ++next_path_) {
      InputFile file(paths_[next_path_], monitor);
      last_name_ = file.name();
      for (int count = 1; auto bytes = read_record(RecordKind::kEpisode, file); ++count) {
        deliveries.push_back(
            {std::move(*bytes), {fmt::format("{}: record {}", last_name_, count)}});
      }
    }
    return deliveries;
  }

  void finish(const std::shared_ptr<const Snapshot>& /*policy*/, Monitor& /*monitor*/) override {}

 private:
  std::vector<std::string> paths_;
  std::size_t next_path_ = 0;
  std::string last_name_;
  std::shared_ptr<const Snapshot> policy_;
};

class FileWriter final : public CollectorLink {
 public:
  FileWriter(Snapshot policy, std::uint32_t part, std::uint32_t parts, OutputFile& out)
      : policy_(std::make_shared<Snapshot>(std::move(policy))),
        next_(part),
        parts_(parts),
        out_(out) {}

  std::optional<Assignment> next(const Offer& offer, Monitor& monitor) override {
    const std::uint64_t design = policy_->find_design(offer.design_hash, offer.design_name);
    Assignment assignment{policy_, {}};
    for (; assignment.numbers.size() < offer.most; next_ += parts_) {
      const std::uint64_t number = design + next_ * policy_->stages.size();
      if (number >= policy_->episodes) break;
      assignment.numbers.push_back(number);
    }
    if (assignment.numbers.empty() || monitor.stop_requested()) return std::nullopt;
    monitor.progress(1.0 * assignment.numbers[0] / policy_->episodes, "playing");
    return assignment;
  }

  void submit(std::span<const Episode> episodes, Monitor& /*monitor*/) override {
    for (const Episode& episode : episodes) out_.write(encode(episode));
  }

 private:
  std::shared_ptr<const Snapshot> policy_;
  std::uint64_t next_;
  std::uint32_t parts_;
  OutputFile& out_;
};

}  // namespace

void Collector::adopt(std::shared_ptr<const Snapshot> snapshot) {
  if (snapshot == snapshot_) return;
  std::shared_ptr<const Snapshot> old = std::exchange(snapshot_, nullptr);
  if (!old || !same_rules(old->rules, snapshot->rules)) {
    policy_ = make_policy(snapshot->rules, tasks_, device_);
    old = nullptr;
  }
  if (!old || old->weights.size() != snapshot->weights.size()) {
    check_weights(*policy_, snapshot->weights, {fmt::format("policy {}", snapshot->model_id)});
  }
  for (std::size_t task = 0; task < tasks_.size(); ++task) {
    const auto stage_in = [&](const Snapshot& from) -> const Stage& {
      return from.stages[from.find_design(tasks_[task].hash, tasks_[task].name)];
    };
    if (old && play_alike(stage_in(*old), stage_in(*snapshot))) continue;
    check_stage(tasks_[task], stage_in(*snapshot));
    policy_->set_stage(task, stage_in(*snapshot));
  }
  snapshot_ = std::move(snapshot);
}

Episode Collector::play(std::uint32_t number, std::unique_ptr<Trace>* trace) const {
  const Stage& stage = snapshot_->stages[snapshot_->design_of(number)];
  const auto task = std::ranges::find(tasks_, stage.design_hash, &Task::hash);
  if (task == tasks_.end()) throw std::logic_error("an episode was assigned on another design");
  RandomStream random(snapshot_->seed, {kEpisodeStream, snapshot_->model_id, number});
  Episode episode = policy_->play(task - tasks_.begin(), snapshot_->weights, &random, trace);
  episode.design_hash = stage.design_hash;
  episode.policy_hash = snapshot_->hash;
  episode.model_id = snapshot_->model_id;
  episode.number = number;
  return episode;
}

std::uint64_t collect(const Task& task, CollectorLink& link, int threads, Monitor& monitor,
                      const std::function<void(const Snapshot&)>& inspect) {
  Collector collector({&task, 1});
  const Offer offer{task.hash, task.name, static_cast<std::size_t>(threads)};
  std::uint64_t count = 0;
  std::string inspected;
  while (const std::optional<Assignment> assignment = link.next(offer, monitor)) {
    const Snapshot& policy = *assignment->policy;
    if (inspect && std::exchange(inspected, policy.hash) != policy.hash) inspect(policy);
    collector.adopt(assignment->policy);
    std::vector<Episode> episodes(assignment->numbers.size());
    parallel_for(episodes.size(), threads,
                 [&](std::size_t i, int) { episodes[i] = collector.play(assignment->numbers[i]); });
    link.submit(episodes, monitor);
    count += episodes.size();
  }
  return count;
}

std::unique_ptr<LearnerLink> thread_link(std::span<const Task> tasks, int threads) {
  return std::make_unique<ThreadLink>(tasks, threads);
}

std::unique_ptr<LearnerLink> file_link(std::vector<std::string> paths) {
  return std::make_unique<FileReader>(std::move(paths));
}

std::unique_ptr<CollectorLink> file_link(Snapshot policy, std::uint32_t part, std::uint32_t parts,
                                         OutputFile& out) {
  return std::make_unique<FileWriter>(std::move(policy), part, parts, out);
}

}  // namespace wireloom::rl
