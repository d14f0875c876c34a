#include "wireloom/base/threads.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>

#include "wireloom/base/thread_team.h"

namespace wireloom {

// Not on OpenMP, which waits for every thread at each loop's end. That makes short loops many times
// as slow when other programs use the cores too.
void parallel_for(std::size_t count, int threads,
                  const std::function<void(std::size_t, int)>& body) {
  thread_local bool is_in_loop = false;
  if (threads <= 1 || count <= 1 || is_in_loop) {
    for (std::size_t i = 0; i < count; ++i) body(i, 0);
    return;
  }
  threads = static_cast<int>(std::min<std::size_t>(threads, count));
  thread_local std::optional<ThreadTeam> team;
  if (!team || team->size() < threads) team.emplace(threads);

  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = count;  // Or the lowest index that has failed.
  std::mutex mutex;
  std::exception_ptr error;
  team->run(threads, [&](int worker) {
    is_in_loop = true;
    for (std::size_t i = next++; i < end; i = next++) {
      try {
        body(i, worker);
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (i >= end) continue;
        end = i;
        error = std::current_exception();
      }
    }
    is_in_loop = false;
  });
  if (error) std::rethrow_exception(error);
}

void parallel_chunks(std::size_t count, std::size_t chunk, int threads,
                     const std::function<void(std::size_t, std::size_t, int)>& body) {
  parallel_for((count + chunk - 1) / chunk, threads, [&](std::size_t piece, int worker) {
    body(piece * chunk, std::min(count, (piece + 1) * chunk), worker);
  });
}

}  // namespace wireloom
