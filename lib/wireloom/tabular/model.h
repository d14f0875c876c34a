#pragma once

#include <span>
#include <vector>

#include "wireloom/tabular/pairs.h"

namespace wireloom::tabular {

struct Outcome {
  double probability;
  double reward;
  Id next_state;
  bool terminated;
};

/// A Markov decision process. A state without pairs is terminal.
struct Model {
  Pairs pairs;
  std::vector<std::size_t> first_outcome;  ///< For each pair, and one more.
  std::vector<Outcome> outcomes;

  [[nodiscard]] Id states() const { return pairs.first.size() - 1; }
  [[nodiscard]] std::span<const Outcome> outcomes_of(Id pair) const {
    return {outcomes.data() + first_outcome[pair], outcomes.data() + first_outcome[pair + 1]};
  }

  /// The pair's expected reward, plus the discounted value of where it leads.
  [[nodiscard]] double backup(Id pair, std::span<const double> values, double gamma) const {
    double sum = 0;
    for (const Outcome& outcome : outcomes_of(pair)) {
      const double rest = outcome.terminated ? 0 : gamma * values[outcome.next_state];
      sum += outcome.probability * (outcome.reward + rest);
    }
    return sum;
  }
};

/// Value iteration over the states from `first` to before `end`, which must lead to no others.
/// It finds the best values when a random action is taken with the chance `exploration`. False if
/// they had not settled, as when gamma is 1 and an episode need not end.
bool iterate_values(const Model& model, double gamma, Id first, Id end, std::span<double> values,
                    Monitor& monitor = Monitor::silent(), double exploration = 0);

/// Whether `value` wins over `best`, which came earlier. Within a part in 10^9 it is a tie, which
/// the lower action keeps.
inline bool beats(double value, double best) {
  return value > best + 1e-9 * (best < 0 ? -best : best);
}

/// The pair of a state that has the largest of `q`, and the lowest action on ties.
Id best_listed(const Pairs& pairs, Id state, std::span<const double> q);

/// The model in which a state that has any `probability`, given for each pair, is left with one
/// pair: that mixture. The other states keep theirs.
Model following(const Model& model, std::span<const double> probability);

/// The log's frequencies, taken for the true probabilities.
Model logged_model(const Log& log, const Pairs& pairs);

/// Finds the best values in a model of the log's states. A state without pairs keeps the value that
/// it comes with. Throws a CheckFailure if they do not settle.
void solve_tables(const Log& log, const Model& model, double gamma, std::span<double> values,
                  int threads, Monitor& monitor, double exploration = 0);

/// Certainty equivalence: takes the log's frequencies for the true probabilities, and returns the
/// best value of each pair under them. Throws a CheckFailure if there are none.
std::vector<double> solve_logged_model(const Log& log, const Pairs& pairs, double gamma,
                                       int threads, Monitor& monitor = Monitor::silent(),
                                       double exploration = 0);

}  // namespace wireloom::tabular
