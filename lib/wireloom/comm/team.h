#pragma once

#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/base/threads.h"
#include "wireloom/comm/communicator.h"
#include "wireloom/comm/packing.h"

namespace wireloom::comm {

/// The threads of all ranks. Every rank makes the same calls and gets the same answers, even about
/// the time and about interrupts, so the code above needs no notion of ranks.
class Team {
 public:
  /// `seconds_before` is the time that the job has already taken.
  Team(Communicator& ranks, int threads, double seconds_before, Monitor& monitor);

  /// Shares out `task(0)` to `task(count - 1)`, and returns all their results in that order.
  /// A result's transfer() hands each of its parts to a Packer or an Unpacker.
  template <typename Result, typename Task>
  std::vector<Result> share_out(std::size_t count, const Task& task) {
    const std::vector<std::size_t> tasks = own_tasks(count);
    std::vector<Result> results(count);
    parallel_for(tasks.size(), threads_,
                 [&](std::size_t i, int) { results[tasks[i]] = task(tasks[i]); });
    Packer own;
    for (const std::size_t i : tasks) results[i].transfer(own);
    const std::vector<std::string> all = exchange(own);
    for (std::size_t from = 0; from < all.size(); ++from) {
      Unpacker theirs{all[from]};
      for (std::size_t i = from; i < count; i += all.size()) results[i].transfer(theirs);
    }
    return results;
  }

  /// The tasks, of `count`, that share_out() gives to this rank.
  [[nodiscard]] std::vector<std::size_t> own_tasks(std::size_t count) const;

  [[nodiscard]] std::size_t workers() const { return workers_; }

  /// How many of `count` tasks a thread must do one after another.
  [[nodiscard]] std::size_t turns(std::size_t count) const;

  [[nodiscard]] bool leads() const { return ranks_.rank() == 0; }

  // As of the latest share_out().
  [[nodiscard]] double seconds() const { return agreed_.seconds; }
  [[nodiscard]] bool stopped() const { return agreed_.stopped != 0; }

 private:
  struct Status {
    double seconds;
    std::int32_t threads;
    std::int32_t stopped;
  };

  /// What each rank gave. It also settles the status.
  std::vector<std::string> exchange(const Packer& own);

  Communicator& ranks_;
  Monitor& monitor_;
  int threads_;
  double seconds_before_;
  Stopwatch clock_;
  Status agreed_{};  // The most seconds and the fewest threads of any rank.
  std::size_t workers_ = 0;
};

}  // namespace wireloom::comm
