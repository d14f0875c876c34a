#include "wireloom/tabular/safe_policy.h"

#include <cmath>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "wireloom/base/threads.h"

namespace wireloom::tabular {
namespace {

constexpr std::uint32_t kWellCovered = Coverage::kWellCovered;

// Undiscounted values settle within kMaxSweeps if episodes are no longer than this on average.
constexpr double kLongestMeanEpisode = 100;
constexpr int kMaxSweeps = 1000;
constexpr int kMaxChoosingSweeps = 200;  // Near ties may never come to rest, and need not.
constexpr double kSettled = 1e-6;        // Of the largest value.

using Ids = std::ranges::iota_view<Id, Id>;

// What all agents' tables share. Each touches only its own states and pairs.
struct Workspace {
  const Log& log;
  const Model& model;
  SafePolicy policy{};
  std::vector<double> behaviour{};  // The share of its state's rows that a pair has.
  std::vector<double> trust{};      // The weight of a pair's own rows, against its state's.
  std::vector<double> offset{};     // The rest of its lower bound.
  std::vector<double> behaviour_values{};
  std::vector<double> values{};
  std::vector<std::uint8_t> is_thin{};
  std::vector<std::uint8_t> falls_back{};
};

// Decides the thin states of one table.
class Planner {
 public:
  Planner(Workspace& work, std::size_t table, const SafeOptions& options, Monitor& monitor)
      : work_(work),
        pairs_(work.model.pairs),
        options_(options),
        monitor_(monitor),
        rows_(work.log.rows.begin() + work.log.agent_first_row[table],
              work.log.rows.begin() + work.log.agent_first_row[table + 1]),
        first_(work.log.agent_first_state[table]),
        end_(work.log.agent_first_state[table + 1]) {}

  void plan() {
    const bool is_thin = find_support();
    const std::vector<Id> dead_ends = rare_dead_ends();
    if (!is_thin && dead_ends.empty()) return;
    const double ends = std::ranges::count(rows_, true, &Transition::terminated);
    // Without chance, every path that gets there in the end would tie.
    const bool undiscounted =
        !options_.gamma_is_goal && !is_deterministic_ && rows_.size() <= kLongestMeanEpisode * ends;
    gamma_ = undiscounted ? 1 : options_.gamma;

    // Where rewards are costs, a state that the log never leaves would look like a way out.
    std::vector<double>& baseline = work_.behaviour_values;
    evaluate(work_.behaviour, baseline);
    const double worst =
        std::min(0.0, *std::min_element(baseline.begin() + first_, baseline.begin() + end_));
    for (const Id state : dead_ends) baseline[state] = worst;
    if (!dead_ends.empty()) evaluate(work_.behaviour, baseline);

    if (!is_deterministic_) fit_prior();
    std::copy(baseline.begin() + first_, baseline.begin() + end_, work_.values.begin() + first_);
    sweep(work_.values, kMaxChoosingSweeps, [&](Id state) { return choose(state); });

    // Taking in each state the better of two policies is no worse than either. From zero, a loop
    // that never pays keeps that value.
    clear_values();
    evaluate(work_.policy.probability, work_.values);
    for (const Id state : states()) {
      const double loss = baseline[state] - work_.values[state];
      if (loss > 1e3 * kSettled * std::abs(baseline[state])) fall_back(state);
      if (work_.is_thin[state] != 0) continue;
      work_.falls_back[state] = 0;
      for (const Id pair : pairs_of(state)) work_.policy.probability[pair] = 0;
    }
    clear_values();
  }

 private:
  [[nodiscard]] Ids states() const { return Ids(first_, end_); }
  [[nodiscard]] Ids pairs_of(Id state) const {
    return Ids(pairs_.first[state], pairs_.first[state + 1]);
  }
  [[nodiscard]] Ids all_pairs() const { return Ids(pairs_.first[first_], pairs_.first[end_]); }

  void clear_values() {
    for (const Id state : states()) {
      if (pairs_.choices(state) > 0) work_.values[state] = 0;
    }
  }

  [[nodiscard]] bool shows_no_chance() const {
    const Model& model = work_.model;
    return std::ranges::all_of(all_pairs(),
                               [&](Id p) { return model.outcomes_of(p).size() < 2; }) &&
           std::ranges::all_of(rows_, [&](const Transition& row) {
             const double mean = model.outcomes_of(pairs_.of(row))[0].reward;
             return std::abs(row.reward - mean) <= 1e-9 * std::abs(mean);
           });
  }

  // Returns whether any state is thin.
  bool find_support() {
    is_deterministic_ = shows_no_chance();
    std::unordered_map<Id, std::size_t> repeats;  // Of each action, in all states.
    if (is_deterministic_ && !options_.min_count) {
      for (const Id pair : all_pairs()) repeats[pairs_.action[pair]] += pairs_.count[pair] - 1;
    }
    const std::uint32_t least = options_.min_count.value_or(Coverage::kRare);
    bool any_is_thin = false;
    for (const Id state : states()) {
      double rows = 0;
      for (const Id pair : pairs_of(state)) rows += pairs_.count[pair];
      for (const Id pair : pairs_of(state)) {
        const std::uint32_t count = pairs_.count[pair];
        const bool is_certain = !repeats.empty() && repeats[pairs_.action[pair]] >= kWellCovered;
        work_.behaviour[pair] = count / rows;
        work_.policy.supported[pair] = is_certain || count >= least ? 1 : 0;
        if (is_certain || count >= std::max(least, kWellCovered)) continue;
        work_.is_thin[state] = 1;
        any_is_thin = true;
      }
    }
    return any_is_thin;
  }

  // In a log that marks no ends, a state that is never left is terminal.
  [[nodiscard]] std::vector<Id> rare_dead_ends() const {
    std::unordered_map<Id, double> arrivals;
    bool marks_ends = false;
    for (const Id pair : all_pairs()) {
      for (const Outcome& outcome : work_.model.outcomes_of(pair)) {
        marks_ends |= outcome.terminated;
        if (outcome.terminated || pairs_.choices(outcome.next_state) > 0) continue;
        arrivals[outcome.next_state] += std::round(outcome.probability * pairs_.count[pair]);
      }
    }
    std::vector<Id> dead_ends;
    for (const auto& [state, rows] : arrivals) {
      if (marks_ends && rows < kWellCovered) dead_ends.push_back(state);
    }
    return dead_ends;
  }

  template <typename Backup>
  void sweep(std::vector<double>& values, int sweeps, const Backup& backup) const {
    for (int done = 0; done < sweeps && !monitor_.stop_requested(); ++done) {
      double change = 0;
      double largest = 0;
      for (const Id i : states()) {
        const Id state = done % 2 == 0 ? i : first_ + (end_ - 1 - i);
        if (pairs_.choices(state) == 0) continue;
        const double value = backup(state);
        change = std::max(change, std::abs(value - values[state]));
        largest = std::max(largest, std::abs(value));
        values[state] = value;
      }
      if (change <= kSettled * largest) return;
    }
  }

  void evaluate(const std::vector<double>& probability, std::vector<double>& values) const {
    sweep(values, kMaxSweeps, [&](Id state) {
      double value = 0;
      for (const Id pair : pairs_of(state)) {
        if (probability[pair] == 0) continue;
        value += probability[pair] * work_.model.backup(pair, values, gamma_);
      }
      return value;
    });
  }

  // The spread of one row's reward plus next value around its pair's mean, in each state. Empty if
  // no pair has two rows that differ.
  [[nodiscard]] std::vector<double> row_spreads(std::span<const double> q) const {
    std::vector<double> squares(end_ - first_);
    for (const Transition& row : rows_) {
      const double rest = row.terminated ? 0 : gamma_ * work_.behaviour_values[row.next_state];
      const double error = row.reward + rest - q[pairs_.of(row) - pairs_.first[first_]];
      squares[row.state - first_] += error * error;
    }
    const double pooled =
        std::accumulate(squares.begin(), squares.end(), 0.0) / (rows_.size() - q.size());
    if (!(pooled > 0)) return {};
    for (const Id state : states()) {
      double repeats = 0;
      for (const Id pair : pairs_of(state)) repeats += pairs_.count[pair] - 1;
      // A few rows that happen to agree do not show that a state has no chance in it.
      double& spread = squares[state - first_];
      spread = std::sqrt((spread + Coverage::kRare * pooled) / (repeats + Coverage::kRare));
    }
    return squares;
  }

  // Empirical Bayes (Efron and Morris, 1975). In units of its state's spread, an action's advantage
  // over the logged behaviour is normal around `slope` times the logarithm of its share, since a
  // skilled logger takes good actions more often. The slope and the variance are fitted to the
  // whole log, by their moments.
  void fit_prior() {
    const Id base = pairs_.first[first_];
    std::vector<double> q;
    q.reserve(all_pairs().size());
    for (const Id pair : all_pairs()) {
      q.push_back(work_.model.backup(pair, work_.behaviour_values, gamma_));
    }
    const std::vector<double> spreads = row_spreads(q);
    if (spreads.empty()) return;
    std::vector<double> log_share(q.size());
    double xx = 0;
    double xy = 0;
    double yy = 0;
    double noise = 0;  // What yy would be if no action were better than another.
    double weight = 0;
    for (const Id state : states()) {
      double mean_log = 0;
      double mean_q = 0;
      for (const Id pair : pairs_of(state)) {
        mean_log += work_.behaviour[pair] * std::log(work_.behaviour[pair]);
        mean_q += work_.behaviour[pair] * q[pair - base];
      }
      for (const Id pair : pairs_of(state)) {
        const double x = log_share[pair - base] = std::log(work_.behaviour[pair]) - mean_log;
        const double y = (q[pair - base] - mean_q) / spreads[state - first_];
        const double rows = pairs_.count[pair];
        xx += rows * x * x;
        xy += rows * x * y;
        yy += rows * y * y;
        noise += 1 - work_.behaviour[pair];
        weight += rows * (1 - work_.behaviour[pair]);
      }
    }
    if (weight == 0) return;
    const double slope = xx > 1e-9 ? std::max(0.0, xy / xx) : 0;
    // At least one row's worth, so that the rows still break a tie.
    const double variance = std::max(yy - slope * xy - noise, 1.0) / weight;
    for (const Id pair : all_pairs()) {
      const double doubt = 1 / (1 + pairs_.count[pair] * variance);
      work_.trust[pair] = 1 - doubt;
      work_.offset[pair] = spreads[pairs_.state[pair] - first_] *
                           (doubt * slope * log_share[pair - base] - std::sqrt(doubt * variance));
    }
  }

  void fall_back(Id state) {
    for (const Id pair : pairs_of(state)) work_.policy.probability[pair] = work_.behaviour[pair];
    work_.falls_back[state] = 1;
  }

  // Returns the state's value, with no more credit for its action than the rows deserve.
  double choose(Id state) {
    std::vector<double>& q = work_.policy.q;
    double mean = 0;
    for (const Id pair : pairs_of(state)) {
      q[pair] = work_.model.backup(pair, work_.values, gamma_);
      mean += work_.behaviour[pair] * q[pair];
      work_.policy.probability[pair] = 0;
    }
    const auto value = [&](Id pair) { return std::lerp(mean, q[pair], work_.trust[pair]); };
    const auto bound = [&](Id pair) { return value(pair) + work_.offset[pair]; };
    Id best = kNoId;
    for (const Id pair : pairs_of(state)) {
      if (work_.policy.supported[pair] == 0) continue;
      if (best == kNoId || beats(bound(pair), bound(best))) best = pair;
    }
    if (best == kNoId) {
      fall_back(state);
      return mean;
    }
    work_.policy.probability[best] = 1;
    return value(best);
  }

  Workspace& work_;
  const Pairs& pairs_;
  const SafeOptions& options_;
  Monitor& monitor_;
  std::ranges::subrange<std::deque<Transition>::const_iterator> rows_;
  Id first_;
  Id end_;
  double gamma_ = 1;
  bool is_deterministic_ = false;
};

}  // namespace

SafePolicy learn_safe_policy(const Log& log, const Pairs& pairs, const SafeOptions& options,
                             int threads, Monitor& monitor) {
  const Model model = logged_model(log, pairs);
  Workspace work{log, model};
  SafePolicy& policy = work.policy;
  policy.q = policy.probability = work.behaviour = work.offset = std::vector<double>(pairs.size());
  policy.supported.resize(pairs.size());
  work.trust.assign(pairs.size(), 1);
  work.values = work.behaviour_values = std::vector<double>(log.states());
  work.is_thin = work.falls_back = std::vector<std::uint8_t>(log.states());
  parallel_for(log.tables(), threads,
               [&](std::size_t table, int) { Planner(work, table, options, monitor).plan(); });
  policy.thin_states = std::ranges::count(work.is_thin, 1);
  policy.fallback_states = std::ranges::count(work.falls_back, 1);

  // The well-covered states are still open, and take their best action given the others'.
  solve_tables(log, following(model, policy.probability), options.gamma, work.values, threads,
               monitor);
  for (Id pair = 0; pair < pairs.size(); ++pair) {
    policy.q[pair] = model.backup(pair, work.values, options.gamma);
  }
  for (Id state = 0; state < log.states(); ++state) {
    if (pairs.choices(state) == 0 || work.is_thin[state] != 0) continue;
    policy.probability[best_listed(pairs, state, policy.q)] = 1;
  }
  return std::move(policy);
}

}  // namespace wireloom::tabular
