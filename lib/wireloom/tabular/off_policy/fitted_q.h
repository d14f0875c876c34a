#pragma once

#include <array>
#include <functional>

#include "wireloom/tabular/off_policy/episodes.h"

namespace wireloom::tabular {

/// What a return adds up.
struct Horizon {
  std::uint32_t steps;
  double gamma;
};

/// The bootstrap draws batches of episodes, and episode i is in batch i modulo their number.
/// Batches are as independent as episodes, and thousands of them give the same interval.
constexpr std::size_t kMaxBatches = 2048;

/// Tabular fitted Q evaluation, whose fixed point is the policy's value on the logged model. An
/// action that the log lacks is taken to earn what logged episodes went on to earn from its state.
/// Borrows the episodes.
class FittedQ {
 public:
  /// So many resamples are worked out side by side.
  static constexpr std::size_t kLanes = 8;
  using Lanes = std::array<double, kLanes>;

  /// Of the log as it is.
  struct Fit {
    double value = 0;
    double unlogged_chance = 0;  ///< That an episode comes to an action which the log lacks.
    double may_lose = 0;         ///< If all goes as badly after that as the log's rewards allow.
    double may_gain = 0;
    double unended_chance = 0;  ///< That an episode lasts to the horizon, less the discount.
    double effective_episodes = 0;
  };

  FittedQ(const Episodes& held, Horizon horizon, std::size_t batches);

  [[nodiscard]] Fit fit() const;

  /// The value if each batch had been logged so many times.
  [[nodiscard]] Lanes resampled(std::span<const Lanes> times) const;

  /// Calls `visit(t, values, q)` for each step from the last to the first. `q` is set only for the
  /// pairs that the policy takes.
  void work_back(const std::function<void(std::uint32_t, std::span<const double>,
                                          std::span<const double>)>& visit) const;

 private:
  // The rows of one batch that have one outcome, or its episodes that have one start.
  struct Tally {
    Id batch;
    std::uint32_t count;
    double reward;
  };

  // An outcome of a pair that the policy takes.
  struct Arc {
    Id pair;
    Id next_state;
    std::size_t end_tally;
  };

  // A row of such a pair.
  struct Taken {
    Id next_state;
    Id batch;
    double reward;
  };

  struct Chain;

  void tally_rows();
  void add_arcs(Id pair, std::span<Taken> rows);
  void find_fallbacks();
  [[nodiscard]] Chain chain(std::span<const Lanes> times) const;
  void add_pair(std::size_t& arc, std::span<const Lanes> times, Chain& chain) const;
  void open_thin_loops(Chain& chain) const;
  template <typename Visit>
  double work_forward(const Chain& chain, double tolerance, const Visit& visit) const;

  const Episodes& held_;
  Horizon horizon_;
  std::size_t batches_;
  Id unknown_;  // One more state, for where a row leads whose next state was not logged.
  std::vector<Tally> tallies_;
  std::vector<Arc> arcs_;
  std::vector<std::size_t> first_arc_;  // For each state, and one more.
  std::vector<std::pair<Id, Tally>> starts_;
  std::vector<double> fallback_;
  double trusted_rows_ = 0;  // That make a loop believable; 0 in a world without chance.
};

}  // namespace wireloom::tabular
