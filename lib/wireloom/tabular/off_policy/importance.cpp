#include "wireloom/tabular/off_policy/importance.h"

namespace wireloom::tabular {
namespace {

// For each step: one over the chance that an episode which lasts so long is still followed.
std::vector<double> censoring_weights(const Episodes& held, std::uint32_t limit) {
  std::vector<double> ending;  // The episodes with so many steps, less one.
  std::vector<double> censored;
  double left = 0;
  for (const Episodes::Episode& episode : held.episodes) {
    const std::size_t steps = std::min(episode.steps, limit);
    if (steps == 0) continue;
    ending.resize(std::max(ending.size(), steps));
    censored.resize(ending.size());
    ++left;
    ++ending[steps - 1];
    if (!episode.terminates) ++censored[steps - 1];
  }
  std::vector<double> weights(ending.size(), 1);
  for (std::size_t step = 1; step < weights.size(); ++step) {
    left -= ending[step - 1];
    weights[step] = weights[step - 1] * (1 + censored[step - 1] / left);
  }
  return weights;
}

// A step that the policy could have come to.
struct Reached {
  std::uint32_t row;
  Id batch;
  double weight;  // Before its action, with the discount.
};

}  // namespace

void EpisodeSums::add(const EpisodeSums& other, double times) {
  if (times == 0) return;
  episodes += times * other.episodes;
  logged_return += times * other.logged_return;
  weight += times * other.weight;
  squared_weight += times * other.squared_weight;
  weighted_return += times * other.weighted_return;
  doubly_robust += times * other.doubly_robust;
}

std::vector<EpisodeSums> sum_episodes(const Episodes& held, const FittedQ& fitted, Horizon horizon,
                                      std::size_t batches) {
  const std::vector<double> followed = censoring_weights(held, horizon.steps);
  std::vector<EpisodeSums> sums(batches);
  std::vector<std::vector<Reached>> reached(followed.size());
  for (std::size_t i = 0; i < held.episodes.size(); ++i) {
    const Episodes::Episode& episode = held.episodes[i];
    const std::uint32_t steps = std::min(episode.steps, horizon.steps);
    if (steps == 0) continue;
    const auto batch = static_cast<Id>(i % batches);
    EpisodeSums& sum = sums[batch];
    double weight = 1;
    double discount = 1;
    double total = 0;
    for (std::uint32_t step = 0; step < steps; ++step, discount *= horizon.gamma) {
      const auto row = static_cast<std::uint32_t>(episode.first + step);
      total += discount * held.rows[row].reward;
      sum.logged_return += followed[step] * discount * held.rows[row].reward;
      if (weight == 0) continue;
      reached[step].push_back({row, batch, weight * followed[step] * discount});
      weight *= held.ratio(row);
    }
    ++sum.episodes;
    if (!episode.terminates && steps < horizon.steps) continue;
    weight *= followed[steps - 1];
    sum.weight += weight;
    sum.squared_weight += weight * weight;
    sum.weighted_return += weight * total;
  }
  fitted.work_back([&](std::uint32_t step, auto values, auto q) {
    if (step >= reached.size()) return;
    for (const auto& [index, batch, weight] : reached[step]) {
      const Episodes::Row& row = held.rows[index];
      sums[batch].doubly_robust +=
          weight * (values[held.state_of(row)] + held.ratio(index) * (row.reward - q[row.pair]));
    }
  });
  return sums;
}

}  // namespace wireloom::tabular
