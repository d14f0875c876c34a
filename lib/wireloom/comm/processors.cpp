#include "wireloom/comm/processors.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "wireloom/base/json.h"

namespace wireloom::comm {

int share_of_processors(const Processors& own, std::span<const Processors> ranks) {
  double processors = 0;
  for (const int id : own.ids) {
    processors +=
        1.0 / static_cast<double>(std::ranges::count_if(ranks, [&](const Processors& rank) {
          return std::ranges::binary_search(rank.ids, id);
        }));
  }
  const auto bound =
      static_cast<double>(std::ranges::count(ranks, own.quota_group, &Processors::quota_group));
  constexpr double kRounding = 1e-6;
  return std::max(1,
                  static_cast<int>(std::min(processors, std::ceil(own.quota) / bound) + kRounding));
}

int default_rank_threads(Communicator& world) {
  if (world.size() == 1) return default_thread_count();
  const Processors own = own_processors();
  const std::vector<int> machines = world.machines();
  const std::vector<std::string> all =
      world.all_gather(Json::array({own.ids, own.quota_group}).dump());
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return default_thread_count();
  std::vector<Processors> neighbours = {own};
  for (int rank = 0; rank < world.size(); ++rank) {
    if (rank == world.rank() || machines[rank] != machines[world.rank()]) continue;
    const Json told = Json::parse(all[rank], {"another rank"});
    Processors& neighbour = neighbours.emplace_back();
    for (const Json& id : told.list()[0].list())
      neighbour.ids.push_back(static_cast<int>(*id.whole()));
    neighbour.quota_group = *told.list()[1].text();
  }
  return share_of_processors(own, neighbours);
}

}  // namespace wireloom::comm
