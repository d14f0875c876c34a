#include "wireloom/snn/engine/team.h"

#include <omp.h>
#include <sched.h>

#include <span>
#include <system_error>
#include <utility>

#include "wireloom/base/error.h"
#include "wireloom/snn/engine/spin.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace wireloom::snn {
namespace {

/// Currents that decay reach the denormal numbers, on which arithmetic can be very slow.
class FlushDenormals {
#ifdef __x86_64__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

/// OpenMP has bound the main thread to one place, which a new thread would otherwise share.
void take_place(int index) {
  if (omp_get_proc_bind() == omp_proc_bind_false || omp_get_num_places() == 0) return;
  const int place = index % omp_get_num_places();
  std::vector<int> processors(omp_get_place_num_procs(place));
  omp_get_place_proc_ids(place, processors.data());
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int processor : processors) CPU_SET(processor, &set);
  sched_setaffinity(0, sizeof set, &set);
}

}  // namespace

Team::Team(int threads) : seats_(threads) {
  try {
    for (int index = 1; index < threads; ++index) threads_.emplace_back(&Team::serve, this, index);
  } catch (const std::system_error& error) {
    dismiss();
    throw SystemError(std::string("cannot start a thread: ") + error.what());
  }
}

Team::~Team() { dismiss(); }

void Team::dismiss() {
  for (Seat& seat : seats_) {
    seat.state = State::kDismissed;
    seat.state.notify_one();
  }
  for (std::thread& thread : threads_) thread.join();
}

void Team::run(const std::function<void(int)>& task) {
  [[maybe_unused]] const FlushDenormals flush;
  if (seats_.size() == 1) return task(0);
  for (Seat& seat : std::span(seats_).subspan(1)) {
    seat.task = &task;
    if (seat.state.exchange(State::kOffered) == State::kAsleep) seat.state.notify_one();
  }
  try {
    task(0);
  } catch (...) {
    seats_[0].error = std::current_exception();
  }
  for (std::size_t index = 1; index < seats_.size(); ++index) try_task(static_cast<int>(index));
  std::exception_ptr first_error;
  for (Seat& seat : seats_) {
    while (!spin_until([&] { return seat.state != State::kTaken; }, 1)) {
    }
    if (!seat.error) continue;
    std::exception_ptr error = std::exchange(seat.error, nullptr);
    if (!first_error) first_error = std::move(error);
  }
  if (first_error) std::rethrow_exception(first_error);
}

void Team::try_task(int index) {
  Seat& seat = seats_[index];
  State offered = State::kOffered;
  if (seat.state != offered || !seat.state.compare_exchange_strong(offered, State::kTaken)) return;
  try {
    (*seat.task)(index);
  } catch (...) {
    seat.error = std::current_exception();
  }
  seat.state.store(State::kIdle, std::memory_order_release);
}

void Team::serve(int index) {
  constexpr double kAwakeSeconds = 2e-3;
  take_place(index);
  [[maybe_unused]] const FlushDenormals flush;
  std::atomic<State>& state = seats_[index].state;
  const auto called = [&] {
    const State now = state;
    return now == State::kOffered || now == State::kDismissed;
  };
  while (state != State::kDismissed) {
    State idle = State::kIdle;
    if (spin_until(called, kAwakeSeconds)) {
      try_task(index);
    } else if (state.compare_exchange_strong(idle, State::kAsleep)) {
      state.wait(State::kAsleep);
    }
  }
}

}  // namespace wireloom::snn
