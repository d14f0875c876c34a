#include "wireloom/place/macros/team.h"

#include "wireloom/base/error.h"
#include "wireloom/base/threads.h"

namespace wireloom::place {
namespace {

// The ranks run one program on one kind of machine, so values travel as they lie in memory.
template <typename Value>
void pack(std::string& bytes, const Value* values, std::size_t count = 1) {
  bytes.append(reinterpret_cast<const char*>(values), count * sizeof(Value));
}

template <typename Value>
void unpack(std::string_view& bytes, Value* values, std::size_t count = 1) {
  if (bytes.size() < count * sizeof(Value)) throw UsageError("the ranks were given different jobs");
  bytes.copy(reinterpret_cast<char*>(values), count * sizeof(Value));
  bytes.remove_prefix(count * sizeof(Value));
}

}  // namespace

Team::Team(comm::Communicator& ranks, int threads, double seconds_before, Monitor& monitor)
    : ranks_(ranks), monitor_(monitor), threads_(threads), seconds_before_(seconds_before) {
  run(0, {});
  workers_ = agreed_.threads * ranks.size();
}

std::size_t Team::turns(std::size_t count) const {
  const auto shared = [](std::size_t items, std::size_t among) {
    return (items + among - 1) / among;
  };
  return shared(shared(count, ranks_.size()), agreed_.threads);
}

std::vector<std::size_t> Team::own_tasks(std::size_t count) const {
  std::vector<std::size_t> tasks;
  for (std::size_t i = ranks_.rank(); i < count; i += ranks_.size()) tasks.push_back(i);
  return tasks;
}

std::vector<ChainState> Team::run(std::size_t count,
                                  const std::function<ChainState(std::size_t)>& task) {
  const std::size_t size = ranks_.size();
  const std::vector<std::size_t> tasks = own_tasks(count);
  std::vector<ChainState> results(count);
  parallel_for(tasks.size(), threads_,
               [&](std::size_t i, int) { results[tasks[i]] = task(tasks[i]); });

  agreed_ = {seconds_before_ + clock_.seconds(), threads_, monitor_.stop_requested() ? 1 : 0};
  std::string own;
  pack(own, &agreed_);
  for (const std::size_t i : tasks) {
    const std::size_t bodies = results[i].poses.size();
    pack(own, &results[i].figures);
    pack(own, &bodies);
    pack(own, results[i].poses.data(), bodies);
    pack(own, results[i].best_poses.data(), bodies);
  }
  const std::vector<std::string> all = ranks_.all_gather(own);
  for (std::size_t from = 0; from < size; ++from) {
    std::string_view bytes = all[from];
    Status status{};
    unpack(bytes, &status);
    agreed_ = {std::max(agreed_.seconds, status.seconds), std::min(agreed_.threads, status.threads),
               std::max(agreed_.stopped, status.stopped)};
    for (std::size_t i = from; i < count; i += size) {
      std::size_t bodies = 0;
      unpack(bytes, &results[i].figures);
      unpack(bytes, &bodies);
      for (Poses* poses : {&results[i].poses, &results[i].best_poses}) {
        poses->resize(bodies);
        unpack(bytes, poses->data(), bodies);
      }
      moves_evaluated_ += results[i].figures.moves_evaluated;
    }
  }
  return results;
}

}  // namespace wireloom::place
