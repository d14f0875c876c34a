#include "wireloom/tabular/off_policy/fitted_q.h"

#include <bitset>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "wireloom/simd/aligned_vector.h"
#include "wireloom/simd/vectorise.h"

namespace wireloom::tabular {
namespace {

using Lanes = FittedQ::Lanes;
using LaneVector = simd::AlignedVector<Lanes>;

void add_times(Lanes& sum, const Lanes& a, const Lanes& b) {
  Lanes result;  // Apart from the arguments, so that the loop becomes vectors.
  for (std::size_t lane = 0; lane < sum.size(); ++lane)
    result[lane] = sum[lane] + a[lane] * b[lane];
  sum = result;
}

Lanes all_lanes(double value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

// The least and the most that the rest of an episode can earn, by the rewards in the log.
class RewardRange {
 public:
  RewardRange(const Episodes& held, double gamma) : gamma_(gamma) {
    for (const Episodes::Row& row : held.rows) {
      auto& [low, high] = row.next_state == Episodes::kEnd ? last_ : other_;
      low = std::min(low, row.reward);
      high = std::max(high, row.reward);
    }
  }

  [[nodiscard]] std::pair<double, double> within(std::uint32_t steps) const {
    const double count = gamma_ == 1 ? steps : (1 - std::pow(gamma_, steps)) / (1 - gamma_);
    return {count * other_.first + last_.first, count * other_.second + last_.second};
  }

 private:
  double gamma_;
  std::pair<double, double> last_;
  std::pair<double, double> other_;
};

}  // namespace

// The Markov chain of the policy on the model of one resample in each lane.
struct FittedQ::Chain {
  LaneVector start;
  LaneVector reward;    // Of a step from each state, with what stands in for unlogged ones.
  LaneVector unlogged;  // The policy's share of those.
  LaneVector rows;      // That show the policy's actions there.
  LaneVector flow;      // The chance of each arc from its state, times gamma.
};

FittedQ::FittedQ(const Episodes& held, Horizon horizon, std::size_t batches)
    : held_(held), horizon_(horizon), batches_(batches), unknown_(held.states()) {
  tally_rows();
  find_fallbacks();
  const bool shows_chance =
      std::ranges::adjacent_find(arcs_, [&](const Arc& a, const Arc& b) {
        return a.pair == b.pair && a.next_state != unknown_ && b.next_state != unknown_;
      }) != arcs_.end();
  if (!shows_chance || horizon.gamma == 0) return;
  double rows = 0;
  for (const Tally& tally : tallies_) rows += tally.count;
  // In a small log, the states that it shows best are all there is to go by.
  trusted_rows_ = std::clamp<double>(std::floor(rows / unknown_), 1, Coverage::kWellCovered);
}

void FittedQ::tally_rows() {
  const Pairs& pairs = held_.pairs;
  std::vector<std::size_t> place(pairs.size() + 1);
  for (Id pair = 0; pair < pairs.size(); ++pair) {
    place[pair + 1] = place[pair] + (held_.policy[pair] > 0 ? pairs.count[pair] : 0);
  }
  std::vector<Taken> taken(place.back());
  for (Id batch = 0; batch < batches_; ++batch) {
    std::map<Id, std::uint32_t> starts;
    for (std::size_t i = batch; i < held_.episodes.size(); i += batches_) {
      const Episodes::Episode& episode = held_.episodes[i];
      if (episode.steps > 0) ++starts[held_.state_of(held_.rows[episode.first])];
      for (std::size_t index = episode.first; index < episode.end; ++index) {
        const Episodes::Row& row = held_.rows[index];
        if (held_.policy[row.pair] > 0)
          taken[place[row.pair]++] = {row.next_state, batch, row.reward};
      }
    }
    for (const auto& [state, count] : starts) starts_.push_back({state, {batch, count, 0}});
  }
  first_arc_.resize(unknown_ + 2);
  for (Id pair = 0; pair < pairs.size(); ++pair) {
    if (held_.policy[pair] == 0) continue;
    add_arcs(pair, {&taken[place[pair] - pairs.count[pair]], pairs.count[pair]});
  }
  std::partial_sum(first_arc_.begin(), first_arc_.end(), first_arc_.begin());
}

void FittedQ::add_arcs(Id pair, std::span<Taken> rows) {
  std::ranges::sort(rows, {},
                    [](auto& row) { return std::tuple(row.next_state, row.batch, row.reward); });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_new = i == 0 || rows[i].next_state != rows[i - 1].next_state;
    if (is_new) {
      arcs_.push_back({pair, rows[i].next_state == kNoId ? unknown_ : rows[i].next_state, 0});
      ++first_arc_[held_.pairs.state[pair] + 1];
    }
    if (is_new || rows[i].batch != rows[i - 1].batch) tallies_.push_back({rows[i].batch, 0, 0});
    ++tallies_.back().count;
    tallies_.back().reward += rows[i].reward;
    arcs_.back().end_tally = tallies_.size();
  }
}

// A state that is never left gets the mean over all.
void FittedQ::find_fallbacks() {
  fallback_.resize(unknown_ + 1);
  std::vector<double> visits(unknown_ + 1);
  for (const Episodes::Episode& episode : held_.episodes) {
    double rest = 0;
    for (std::size_t step = std::min(episode.steps, horizon_.steps); step-- > 0;) {
      const Episodes::Row& row = held_.rows[episode.first + step];
      rest = row.reward + horizon_.gamma * rest;
      for (const Id state : {held_.state_of(row), unknown_}) {
        fallback_[state] += rest;
        ++visits[state];
      }
    }
  }
  const double mean = fallback_[unknown_] / visits[unknown_];
  for (Id state = 0; state <= unknown_; ++state) {
    fallback_[state] = visits[state] > 0 ? fallback_[state] / visits[state] : mean;
  }
}

// Moves `arc` past those of its pair.
void FittedQ::add_pair(std::size_t& arc, std::span<const Lanes> times, Chain& chain) const {
  const std::size_t first = arc;
  const Id pair = arcs_[arc].pair;
  const Id state = held_.pairs.state[pair];
  Lanes reward{};
  std::array<Lanes, 3> rows{};  // That lead to a logged state, to the end, and to one unknown.
  for (; arc < arcs_.size() && arcs_[arc].pair == pair; ++arc) {
    Lanes count{};
    for (std::size_t i = arc == 0 ? 0 : arcs_[arc - 1].end_tally; i < arcs_[arc].end_tally; ++i) {
      add_times(count, times[tallies_[i].batch], all_lanes(tallies_[i].count));
      add_times(reward, times[tallies_[i].batch], all_lanes(tallies_[i].reward));
    }
    const Id next = arcs_[arc].next_state;
    add_times(rows[next < unknown_ ? 0 : next == unknown_ ? 2 : 1], count, all_lanes(1));
    chain.flow[arc] = count;
  }
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const double known = rows[0][lane];
    const double censored = rows[2][lane];
    const double all = known + rows[1][lane] + censored;
    if (all == 0) continue;
    const double share = held_.policy[pair] / all;
    chain.reward[state][lane] += share * reward[lane];
    chain.rows[state][lane] += all;
    chain.unlogged[state][lane] -= held_.policy[pair];
    // A censored row did not terminate, so it counts as the others that went on.
    for (std::size_t i = first; i < arc; ++i) {
      const double weight = known == 0                        ? 1
                            : arcs_[i].next_state == unknown_ ? 0
                                                              : 1 + censored / known;
      chain.flow[i][lane] *= share * weight * horizon_.gamma;
    }
  }
}

// In a world of chance, a row or two that lead back do not show that the policy stays for ever. So
// a state counts as unlogged if it leads to no end, and to no state with enough rows.
void FittedQ::open_thin_loops(Chain& chain) const {
  using Mask = std::bitset<kLanes>;
  const auto where = [](const Lanes& lanes, double above) {
    Mask mask;
    for (std::size_t lane = 0; lane < kLanes; ++lane) mask[lane] = lanes[lane] > above;
    return mask;
  };
  std::vector<Mask> is_sound(unknown_ + 1);
  for (Id state = 0; state <= unknown_; ++state) {
    is_sound[state] =
        where(chain.unlogged[state], 1e-12) | where(chain.rows[state], trusted_rows_ - 1);
  }
  for (bool spreads = true, rising = true; std::exchange(spreads, false); rising = !rising) {
    for (Id i = 0; i < unknown_; ++i) {
      const Id state = rising ? i : unknown_ - 1 - i;
      Mask& sound = is_sound[state];
      const Mask before = sound;
      for (std::size_t arc = first_arc_[state]; arc < first_arc_[state + 1] && !sound.all();
           ++arc) {
        const Id next = arcs_[arc].next_state;
        sound |= where(chain.flow[arc], 0) & (next == Episodes::kEnd ? ~Mask() : is_sound[next]);
      }
      spreads |= sound != before;
    }
  }
  for (Id state = 0; state < unknown_; ++state) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (is_sound[state][lane]) continue;
      chain.unlogged[state][lane] = 1;
      chain.reward[state][lane] = 0;
      for (std::size_t arc = first_arc_[state]; arc < first_arc_[state + 1]; ++arc) {
        chain.flow[arc][lane] = 0;
      }
    }
  }
}

FittedQ::Chain FittedQ::chain(std::span<const Lanes> times) const {
  const LaneVector zeros(unknown_ + 1);
  Chain chain{zeros, zeros, {zeros.size(), all_lanes(1)}, zeros, LaneVector(arcs_.size())};
  Lanes episodes{};
  for (const auto& [state, tally] : starts_) {
    add_times(chain.start[state], times[tally.batch], all_lanes(tally.count));
    add_times(episodes, times[tally.batch], all_lanes(tally.count));
  }
  for (std::size_t arc = 0; arc < arcs_.size();) add_pair(arc, times, chain);
  if (trusted_rows_ > 0) open_thin_loops(chain);
  for (Id state = 0; state <= unknown_; ++state) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      chain.start[state][lane] /= std::max(episodes[lane], 1.0);
      double& unlogged = chain.unlogged[state][lane];
      if (unlogged < 1e-12) unlogged = 0;
      chain.reward[state][lane] += unlogged * fallback_[state];
    }
  }
  return chain;
}

// Calls `visit(step, state, chance)` with the discounted chance of being there then, until hardly
// any episode is left. Returns the mean chance of those that are.
template <typename Visit>
double FittedQ::work_forward(const Chain& chain, double tolerance, const Visit& visit) const {
  LaneVector now = chain.start;
  LaneVector next(now.size());
  for (std::uint32_t step = 0; step < horizon_.steps; ++step) {
    double left = 0;
    for (Id state = 0; state <= unknown_; ++state) {
      const Lanes chance = std::exchange(now[state], {});
      const double sum = std::accumulate(chance.begin(), chance.end(), 0.0);
      if (sum < 1e-100) continue;  // Smaller numbers are slow.
      left += sum / kLanes;
      visit(step, state, chance);
      for (std::size_t arc = first_arc_[state]; arc < first_arc_[state + 1]; ++arc) {
        const Id to = arcs_[arc].next_state;
        if (to != Episodes::kEnd) add_times(next[to], chance, chain.flow[arc]);
      }
    }
    now.swap(next);
    if (left < tolerance) break;
  }
  double left = 0;
  for (const Lanes& chance : now) left += std::accumulate(chance.begin(), chance.end(), 0.0);
  return left / kLanes;
}

Lanes FittedQ::resampled(std::span<const Lanes> times) const {
  const Chain model = chain(times);
  return simd::vectorised([this, &model] {
    Lanes value{};
    // What is left by then is far below the error of any log.
    work_forward(model, 1e-6, [&](std::uint32_t, Id state, const Lanes& chance) {
      add_times(value, chance, model.reward[state]);
    });
    return value;
  });
}

FittedQ::Fit FittedQ::fit() const {
  const Chain model = chain(std::vector(batches_, all_lanes(1)));
  const RewardRange range(held_, horizon_.gamma);
  Fit fit;
  std::vector<double> visits(unknown_ + 1);
  const auto visit = [&](std::uint32_t step, Id state, const Lanes& chance) {
    fit.value += chance[0] * model.reward[state][0];
    visits[state] += chance[0];
    const double unlogged = chance[0] * model.unlogged[state][0];
    if (unlogged == 0) return;
    const auto [low, high] = range.within(horizon_.steps - step);
    fit.unlogged_chance += unlogged;
    fit.may_lose += unlogged * std::max(0.0, fallback_[state] - low);
    fit.may_gain += unlogged * std::max(0.0, high - fallback_[state]);
  };
  fit.unended_chance = work_forward(model, 1e-15, visit);
  // Each row weighs as its pair's visits over its count. This is Kish's size of that sample, over
  // the length of an episode; for the logging policy it gives the number of episodes.
  double sum = 0;
  double squares = 0;
  for (Id pair = 0; pair < held_.pairs.size(); ++pair) {
    const double weight = visits[held_.pairs.state[pair]] * held_.policy[pair];
    sum += weight;
    squares += weight * weight / held_.pairs.count[pair];
  }
  fit.effective_episodes = std::min<double>(sum > 0 ? sum / squares : 0, held_.episodes.size());
  return fit;
}

void FittedQ::work_back(const std::function<void(std::uint32_t, std::span<const double>,
                                                 std::span<const double>)>& visit) const {
  const Chain model = chain(std::vector(batches_, all_lanes(1)));
  std::vector<double> rewards(held_.pairs.size());
  for (const Episodes::Row& row : held_.rows) rewards[row.pair] += row.reward;
  for (Id pair = 0; pair < rewards.size(); ++pair) rewards[pair] /= held_.pairs.count[pair];
  std::vector<double> values(unknown_ + 1);
  std::vector<double> earlier(values.size());
  std::vector<double> q = rewards;
  bool is_settled = false;
  for (std::uint32_t step = horizon_.steps; step-- > 0;) {
    for (Id state = 0; state <= unknown_ && !is_settled; ++state) {
      earlier[state] = model.reward[state][0];
      for (std::size_t i = first_arc_[state]; i < first_arc_[state + 1]; ++i) {
        const Arc& arc = arcs_[i];
        if (i == 0 || arcs_[i - 1].pair != arc.pair) {
          q[arc.pair] = model.unlogged[state][0] == 1 ? fallback_[state] : rewards[arc.pair];
        }
        if (arc.next_state == Episodes::kEnd) continue;
        const double rest = model.flow[i][0] * values[arc.next_state];
        earlier[state] += rest;
        q[arc.pair] += rest / held_.policy[arc.pair];
      }
    }
    is_settled = is_settled || earlier == values;
    values.swap(earlier);
    visit(step, values, q);
  }
}

}  // namespace wireloom::tabular
