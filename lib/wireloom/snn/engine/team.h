#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace wireloom::snn {

/// Threads for tasks that take microseconds, and come back with the same data. Task t runs on
/// thread t, whose cache has that data; but the caller takes over any task that its thread has not
/// begun, so a busy machine costs little. Denormal numbers count as 0 in a task.
class Team {
 public:
  /// The caller counts as one. The others follow OMP_PLACES if OMP_PROC_BIND binds.
  explicit Team(int threads);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Calls `task(t)` for each t below `threads`, and rethrows the exception of the lowest.
  void run(const std::function<void(int)>& task);

 private:
  enum class State : std::uint32_t { kIdle, kAsleep, kOffered, kTaken, kDismissed };

  struct alignas(128) Seat {
    std::atomic<State> state = State::kIdle;
    const std::function<void(int)>* task = nullptr;
    std::exception_ptr error;
  };

  void serve(int index);
  void try_task(int index);
  void dismiss();

  std::vector<Seat> seats_;
  std::vector<std::thread> threads_;
};

}  // namespace wireloom::snn
