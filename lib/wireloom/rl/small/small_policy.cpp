#include "wireloom/rl/small/small_policy.h"

#include <algorithm>

#include "wireloom/base/threads.h"
#include "wireloom/rl/small/features.h"
#include "wireloom/rl/small/gradient.h"

namespace wireloom::rl {

struct Staged {
  Staged(const Task& task, const Rules& rules, const Stage& stage)
      : scene(task, rules, stage), outlook(scene) {}

  Scene scene;
  Outlook outlook;
};

namespace {

struct Choice {
  std::size_t index;
  float log_probability = 0;
};

SmallTrace& emptied(std::unique_ptr<Trace>& trace) {
  if (!trace) trace = std::make_unique<SmallTrace>();
  auto& own = static_cast<SmallTrace&>(*trace);
  own.steps.clear();
  own.used = 0;
  return own;
}

// `decide(course, features, reward_model)` gives each step's Choice. `trace` may be null.
template <typename Decide>
Episode play_with(const Staged& staged, SmallTrace* trace, Decide decide) {
  Course course(staged.scene);
  Observer observer(staged.outlook);
  RewardModel reward_model(staged.scene);
  SmallTrace scratch;
  Episode episode;
  while (!course.over()) {
    const std::size_t count = course.actions().size();
    float* features = (trace != nullptr ? *trace : scratch).room_for_step(count);
    observer.observe(course, features);
    const Choice choice = decide(course, features, reward_model);
    if (trace != nullptr) trace->add_step(count, choice.index);
    episode.actions.push_back(course.actions()[choice.index]);
    episode.log_probabilities.push_back(choice.log_probability);
    const bool placed = course.take(episode.actions.back());
    const double reward = placed ? reward_model.place(course.turn() - 1, course.poses().back()) : 0;
    episode.rewards.push_back(static_cast<float>(reward));
  }
  if (course.dead_end()) {
    episode.rewards.back() += static_cast<float>(kDeadEndReward * course.dead_end_factor());
  }
  episode.dead_end = course.dead_end();
  episode.cost = episode.dead_end ? kDeadEndCost : reward_model.conclude();
  return episode;
}

Placement placement_after(const Scene& scene, const Episode& episode) {
  Course course(scene);
  for (const std::uint32_t action : episode.actions) course.take(action);
  Placement placement = scene.placement;
  for (std::size_t turn = 0; turn < course.turn(); ++turn) {
    placement.centre_um[scene.macros[turn].node] = course.poses()[turn].centre_um;
    placement.orientation[scene.macros[turn].node] = course.poses()[turn].orientation;
  }
  return placement;
}

class SmallPolicy final : public Policy {
 public:
  SmallPolicy(const Rules& rules, std::span<const Task> tasks, device::Device* device)
      : rules_(rules), tasks_(tasks), staged_(tasks.size()) {
    if (device != nullptr) on_device_.emplace(*device);
  }

  [[nodiscard]] std::vector<float> initial_weights(std::uint64_t seed) const override {
    return nn::initial_scorer_weights(seed);
  }

  [[nodiscard]] std::vector<Part> parts() const override {
    return std::vector<Part>(nn::kScorerWeights, Part::kActor);
  }

  void set_stage(std::size_t task, const Stage& stage) override {
    staged_[task] = std::make_unique<Staged>(tasks_[task], rules_, stage);
  }

  [[nodiscard]] Episode play(std::size_t task, std::span<const float> weights, RandomStream* random,
                             std::unique_ptr<Trace>* trace) const override {
    ScorerVerdict verdict;
    return play_with(
        *staged_[task], trace != nullptr ? &emptied(*trace) : nullptr,
        [&](const Course& course, const float* features, RewardModel&) {
          const std::size_t count = course.actions().size();
          verdict.form(weights, features, count);
          const std::size_t chosen = choose({verdict.probabilities.data(), count}, random);
          return Choice{chosen, verdict.log_probability(chosen)};
        });
  }

  [[nodiscard]] std::vector<Odds> first_odds(std::size_t task,
                                             std::span<const float> weights) const override {
    const auto& [scene, outlook] = *staged_[task];
    const Course course(scene);
    const std::span<const std::uint32_t> actions = course.actions();
    Floats features(floats_for(actions.size()));
    Observer(outlook).observe(course, features.data());
    ScorerVerdict verdict;
    verdict.form(weights, features.data(), actions.size());
    return odds_at(scene.lattice, actions, verdict.probabilities.data());
  }

  [[nodiscard]] std::string fault_in(std::size_t task, const Episode& episode) const override {
    Course course(staged_[task]->scene);
    for (std::size_t step = 0; step < episode.actions.size(); ++step) {
      if (!std::ranges::binary_search(course.actions(), episode.actions[step])) {
        return masked_action(episode, step);
      }
      course.take(episode.actions[step]);
    }
    if (!course.over() || course.dead_end() != episode.dead_end) return "it ends where it cannot";
    return episode.values.empty() ? "" : "it has values, but the policy has no critic";
  }

  [[nodiscard]] Placement realise(std::size_t task, const Episode& episode) const override {
    return placement_after(staged_[task]->scene, episode);
  }

  void replay(std::size_t task, const Episode& episode,
              std::unique_ptr<Trace>& trace) const override {
    SmallTrace& own = emptied(trace);
    Course course(staged_[task]->scene);
    Observer observer(staged_[task]->outlook);
    for (const std::uint32_t action : episode.actions) {
      const std::span<const std::uint32_t> actions = course.actions();
      observer.observe(course, own.room_for_step(actions.size()));
      own.add_step(actions.size(), std::ranges::lower_bound(actions, action) - actions.begin());
      course.take(action);
    }
  }

  [[nodiscard]] double trace_bytes(std::size_t task) const override {
    const Scene& scene = staged_[task]->scene;
    const std::size_t positions = std::min(rules_.window, scene.lattice.x.count()) *
                                  std::min(rules_.window, scene.lattice.y.count());
    return static_cast<double>(scene.macros.size() * floats_for(positions) * sizeof(float));
  }

  void begin_training(std::span<const Trace* const> traces) override {
    if (on_device_) on_device_->upload(traces);
  }

  void differentiate(std::span<const float> weights, const LossSettings& loss,
                     std::span<Shard> shards, int threads) override {
    if (on_device_) return on_device_->differentiate(weights, loss, shards);
    parallel_for(shards.size(), threads,
                 [&](std::size_t i, int) { differentiate_on_host(weights, loss, shards[i]); });
  }

 private:
  Rules rules_;
  std::span<const Task> tasks_;
  std::vector<std::unique_ptr<Staged>> staged_;
  std::optional<DeviceScorer> on_device_;
};

// The less, the better.
float baseline_score(Baseline baseline, const float* features, std::size_t candidate) {
  const auto own = [&](Feature feature) { return features[nn::feature_at(candidate, feature)]; };
  if (baseline == Baseline::kAnchor) return own(kAnchorDistance);
  if (baseline == Baseline::kWires) return own(kAddedWires);
  return own(kAddedWires) + own(kAddedDensity) + own(kAddedBlockage);
}

}  // namespace

std::unique_ptr<Policy> make_small_policy(const Rules& rules, std::span<const Task> tasks,
                                          device::Device* device) {
  return std::make_unique<SmallPolicy>(rules, tasks, device);
}

BaselinePlayer::BaselinePlayer(const Task& task, const Rules& rules, const Stage& stage)
    : staged_(std::make_unique<Staged>(task, rules, stage)) {}

BaselinePlayer::~BaselinePlayer() = default;

Episode BaselinePlayer::play(Baseline baseline, RandomStream& random) const {
  return play_with(
      *staged_, nullptr,
      [&](const Course& course, const float* features, RewardModel& reward_model) {
        const std::span<const std::uint32_t> actions = course.actions();
        if (baseline == Baseline::kRandom) return Choice{random.below(actions.size())};
        std::vector<double> scores(actions.size());
        for (std::size_t i = 0; i < actions.size(); ++i) {
          scores[i] = baseline == Baseline::kReward
                          ? -reward_model.quote(course.turn(), course.pose_after(actions[i]))
                          : baseline_score(baseline, features, i);
        }
        return Choice{static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin())};
      });
}

Placement BaselinePlayer::realise(const Episode& episode) const {
  return placement_after(staged_->scene, episode);
}

}  // namespace wireloom::rl
