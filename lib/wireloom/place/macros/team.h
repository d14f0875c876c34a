#pragma once

#include <functional>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/comm/communicator.h"
#include "wireloom/place/macros/search_state.h"

namespace wireloom::place {

/// The threads of all ranks. Every rank makes the same calls and gets the same answers, even about
/// the time and about interrupts, so the code above needs no notion of ranks.
class Team {
 public:
  /// `seconds_before` is the time that the job has already taken.
  Team(comm::Communicator& ranks, int threads, double seconds_before, Monitor& monitor);

  /// Shares out `task(0)` to `task(count - 1)`, and returns all their results in that order.
  std::vector<ChainState> run(std::size_t count,
                              const std::function<ChainState(std::size_t)>& task);

  /// The tasks, of `count`, that run() gives to this rank.
  [[nodiscard]] std::vector<std::size_t> own_tasks(std::size_t count) const;

  [[nodiscard]] std::size_t workers() const { return workers_; }

  /// How many of `count` tasks a thread must do one after another.
  [[nodiscard]] std::size_t turns(std::size_t count) const;

  [[nodiscard]] bool leads() const { return ranks_.rank() == 0; }

  // As of the latest run().
  [[nodiscard]] double seconds() const { return agreed_.seconds; }
  [[nodiscard]] bool stopped() const { return agreed_.stopped != 0; }
  [[nodiscard]] std::uint64_t moves_evaluated() const { return moves_evaluated_; }

 private:
  struct Status {
    double seconds;
    std::int32_t threads;
    std::int32_t stopped;
  };

  comm::Communicator& ranks_;
  Monitor& monitor_;
  int threads_;
  double seconds_before_;
  Stopwatch clock_;
  Status agreed_{};  // The most seconds and the fewest threads of any rank.
  std::size_t workers_ = 0;
  std::uint64_t moves_evaluated_ = 0;
};

}  // namespace wireloom::place
