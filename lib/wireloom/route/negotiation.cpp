#include "wireloom/route/negotiation.h"

#include <fmt/format.h>

#include <memory>
#include <numeric>

#include "wireloom/base/random.h"
#include "wireloom/base/threads.h"
#include "wireloom/route/estimates.h"
#include "wireloom/route/net_router.h"
#include "wireloom/route/tune.h"
#include "wireloom/route/waves.h"

namespace wireloom::route {
namespace {

constexpr std::size_t kNetsInScan = 2048;

class Negotiator {
 public:
  Negotiator(const Grid& grid, std::span<const std::int32_t> capacity, const NetTrees& trees,
             int threads, Monitor& monitor)
      : grid_(grid),
        threads_(threads),
        monitor_(monitor),
        prices_(capacity, l_shape_demand(grid, trees, threads)),
        notes_(grid),
        routers_(threads),
        routes_(trees.by_net.size()) {}

  void choose_l_shapes(const NetTrees& trees) {
    std::vector<Job> jobs;
    for (NetId net = 0; net < routes_.size(); ++net) {
      const std::span<const Branch> branches = trees.by_net[net];
      if (branches.empty()) continue;
      GcellBox box = {branches[0].from, branches[0].from};
      for (const Branch& branch : branches) box.extend(branch.to);
      jobs.push_back({net, box});
    }
    for (const Wave& wave : make_waves(jobs)) {
      parallel_for(wave.size(), threads_, [&](std::size_t task, int worker) {
        for (const Job& job : wave[task])
          routes_[job.net] = router(worker).choose_l_shapes(trees.by_net[job.net]);
      });
    }
  }

  // Returns the work done, which passes `allowance` by little.
  std::int64_t reroute(int round, std::int64_t allowance) {
    prices_.start_round(round);
    const Freedom freedom{static_cast<int>(TUNE("R0", 1000) + TUNE("R1", 0) * round),
                          static_cast<int>(TUNE("M0", 2) + TUNE("M1", 2) * round)};
    std::vector<Job> jobs = overflowing_nets(freedom.margin);
    RandomStream(round).shuffle(jobs);
    if (TUNE("LOG", 0)) fmt::print(stderr, "  nets {} ", jobs.size());
    std::int64_t work = 0;
    for (const Wave& wave : make_waves(jobs)) {
      double nets = 0;
      for (const Task task : wave) nets += task.size();
      std::vector<std::int64_t> spent(wave.size());
      parallel_for(wave.size(), threads_, [&](std::size_t task, int worker) {
        NetRouter& own = router(worker);
        const std::int64_t before = own.work();
        const double share = (allowance - work) * (wave[task].size() / nets);
        for (const Job& job : wave[task]) {
          if (own.work() - before >= share || monitor_.stop_requested()) break;
          own.reroute(routes_[job.net], job.reach, freedom);
        }
        spent[task] = own.work() - before;
      });
      work = std::accumulate(spent.begin(), spent.end(), work);
    }
    return work;
  }

  [[nodiscard]] const EdgePrices& prices() const { return prices_; }
  std::vector<PlanarRoute> take_routes() { return std::move(routes_); }

 private:
  NetRouter& router(int worker) {
    if (!routers_[worker]) routers_[worker] = std::make_unique<NetRouter>(grid_, prices_, notes_);
    return *routers_[worker];
  }

  std::vector<Job> overflowing_nets(int margin) const {
    std::vector<std::vector<Job>> found(routes_.size() / kNetsInScan + 1);
    parallel_chunks(routes_.size(), kNetsInScan, threads_, [&](NetId begin, NetId end, int) {
      for (NetId net = begin; net < end; ++net) {
        const PlanarRoute& route = routes_[net];
        const auto overflows = [&](const PlanarNode& node) {
          return prices_.overflows(node.edge(grid_));
        };
        if (!route.empty() && std::any_of(route.begin() + 1, route.end(), overflows))
          found[begin / kNetsInScan].push_back({net, grid_.grown(bounds(route), margin)});
      }
    });
    std::vector<Job> jobs;
    for (const std::vector<Job>& some : found) jobs.insert(jobs.end(), some.begin(), some.end());
    return jobs;
  }

  const Grid& grid_;
  int threads_;
  Monitor& monitor_;
  EdgePrices prices_;
  GcellNotes notes_;
  std::vector<std::unique_ptr<NetRouter>> routers_;
  std::vector<PlanarRoute> routes_;
};

}  // namespace

GcellBox bounds(const PlanarRoute& route) {
  GcellBox box = {route[0].cell, route[0].cell};
  for (const PlanarNode& node : route) box.extend(node.cell);
  return box;
}

Negotiation negotiate(const Grid& grid, std::span<const std::int32_t> capacity,
                      const NetTrees& trees, double effort, int threads, Monitor& monitor) {
  Negotiator negotiator(grid, capacity, trees, threads, monitor);
  negotiator.choose_l_shapes(trees);
  Negotiation result;
  const double size = trees.edges + 10.0 * trees.by_net.size();
  const auto allowance = static_cast<std::int64_t>(effort * TUNE("BUDGET", 100) * size);
  std::int64_t work = 0;
  for (std::int64_t overflow = negotiator.prices().overflow(); overflow > 0;) {
    if (TUNE("LOG", 0))
      fmt::print(stderr, "round {} overflow {} work {:.1f} cpu {:.3f}\n", result.rounds, overflow,
                 work / size, clock() / 1e6);
    if (work >= allowance || result.rounds >= TUNE("ROUNDS", 50) || monitor.stop_requested()) break;
    monitor.progress(static_cast<double>(work) / allowance, fmt::format("overflow {}", overflow));
    work += negotiator.reroute(++result.rounds, allowance - work);
    overflow = negotiator.prices().overflow();
  }
  if (TUNE("LOG", 0) || TUNE("SUM", 0))
    fmt::print(stderr, "END rounds {} work {:.1f} cpu {:.3f}\n", result.rounds, work / size,
               clock() / 1e6);
  result.routes = negotiator.take_routes();
  result.demand.resize(capacity.size());
  for (std::uint32_t edge = 0; edge < capacity.size(); ++edge)
    result.demand[edge] = capacity[edge] - negotiator.prices().spare(edge);
  return result;
}

}  // namespace wireloom::route
