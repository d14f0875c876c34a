#include "wireloom/timing/sweep.h"

#include <atomic>
#include <thread>

#include "wireloom/base/threads.h"

namespace wireloom::timing {
namespace {

struct SweepTask {
  std::uint32_t begin;
  std::uint32_t end;
  std::size_t after;  // The number of tasks in the levels before its own.
};

std::vector<SweepTask> sweep_tasks(const Graph& graph, Sweep direction) {
  std::vector<SweepTask> tasks;
  const std::size_t levels = graph.level_start.size() - 1;
  for (std::size_t step = 0; step < levels; ++step) {
    const std::size_t level = direction == Sweep::kForward ? step : levels - 1 - step;
    const std::size_t after = tasks.size();
    const std::uint32_t end = graph.level_start[level + 1];
    for (std::uint32_t begin = graph.level_start[level]; begin < end; begin += kNodesPerTask)
      tasks.push_back({begin, std::min(end, begin + kNodesPerTask), after});
  }
  return tasks;
}

}  // namespace

// Threads wait for tasks and not for each other. A barrier after each level would cost a time slice
// whenever another program has taken one thread's core.
void sweep_nodes(const Graph& graph, Sweep direction, int threads,
                 const std::function<void(std::uint32_t, int)>& visit) {
  const std::vector<SweepTask> tasks = sweep_tasks(graph, direction);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  parallel_for(std::min<std::size_t>(threads, tasks.size()), threads, [&](std::size_t, int worker) {
    try {
      for (std::size_t own = next; own < tasks.size(); own = next) {
        if (done < tasks[own].after) {
          std::this_thread::yield();
        } else if (next.compare_exchange_strong(own, own + 1)) {
          for (std::uint32_t node = tasks[own].begin; node < tasks[own].end; ++node)
            visit(node, worker);
          ++done;
        }
      }
    } catch (...) {
      next = tasks.size();
      throw;
    }
  });
}

}  // namespace wireloom::timing
