#pragma once

#include "wireloom/tabular/off_policy/fitted_q.h"

namespace wireloom::tabular {

/// Over some episodes, the sums from which the estimators that follow whole episodes are made.
struct EpisodeSums {
  double episodes = 0;
  double logged_return = 0;
  double weight = 0;  ///< The product of an episode's ratios, if it is complete.
  double squared_weight = 0;
  double weighted_return = 0;
  double doubly_robust = 0;

  void add(const EpisodeSums& other, double times);
};

/// The sums of each batch. Episodes that go on stand in for those censored at the same step, as in
/// Kaplan and Meier's estimator. Doubly robust is Jiang and Li's (2016), on the values of `fitted`.
std::vector<EpisodeSums> sum_episodes(const Episodes& held, const FittedQ& fitted, Horizon horizon,
                                      std::size_t batches);

}  // namespace wireloom::tabular
