#include "wireloom/flow/scene_analyses.h"

#include <fmt/format.h>

#include "wireloom/route/hot_spots.h"
#include "wireloom/timing/paths.h"

namespace wireloom::flow {
namespace {

// A tile shows its fullest gcell, since a mean would hide overflow.
void add_congestion_maps(view::Scene& scene, const route::Congestion& congestion) {
  const route::Grid& grid = congestion.grid;
  const int step = 1 + (std::max(grid.columns, grid.rows) - 1) / view::HeatMap::kMostTilesAlong;
  const GridSize tiles{(grid.columns + step - 1) / step, (grid.rows + step - 1) / step};
  const auto fullest = [&](const std::vector<float>& by_gcell) {
    std::vector<double> values(tiles.cells());
    for (std::uint32_t index = 0; index < grid.size(); ++index) {
      const route::Gcell cell = grid.cell(index);
      double& value = values[cell.y / step * tiles.columns + cell.x / step];
      value = std::max<double>(value, by_gcell[index]);
    }
    return values;
  };
  const route::CongestionMap map = congestion.map();
  const chip::Length side = grid.side * step;
  scene.set_loads(to_um(chip::Rect::at(grid.die.low(), {tiles.columns * side, tiles.rows * side})),
                  tiles, fullest(map.horizontal), fullest(map.vertical));
}

view::NetRoutes drawn_routes(const chip::Chip& chip, const route::Routes& routes) {
  view::NetRoutes drawn{to_um(routes.grid.centre({})), chip::to_um(routes.grid.side), {}, {0}, {}};
  for (const chip::LayerId layer : routes.layers)
    drawn.layers.emplace_back(chip.library.layer_names[layer]);
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    for (const route::RouteNode& node : routes[net]) {
      const route::Gcell from = routes[net][node.parent].cell;
      if (from == node.cell) continue;
      drawn.numbers.insert(drawn.numbers.end(),
                           {from.x, from.y, node.cell.x, node.cell.y, node.level});
    }
    drawn.start.push_back(drawn.numbers.size());
  }
  return drawn;
}

}  // namespace

void add_routing(view::Scene& scene, const route::Router& router, const chip::Poses& poses,
                 const route::Result& result) {
  add_congestion_maps(scene, result.congestion);
  if (result.routes) scene.routes = drawn_routes(router.chip(), *result.routes);
  for (const route::HotSpot& spot : hot_spots(router, poses, result)) {
    scene.hot_spots.push_back(
        {describe(router.chip(), spot), "", {to_um(spot.rect.low()), to_um(spot.rect.high())}});
  }
  scene.figures.emplace_back("routed length", fmt::format("{:.0f} µm", result.wirelength_um));
  scene.figures.emplace_back("overflow", fmt::format("{:.0f}", result.totals.overflow));
}

void add_timing(view::Scene& scene, const timing::Timer& timer, const chip::Poses& poses) {
  constexpr std::size_t kListedPaths = 50;
  const chip::Chip& chip = timer.graph().chip;
  const auto nanoseconds = [](double time_ns) { return fmt::format("{:.3f} ns", time_ns); };
  const auto pin_of = [&](const timing::PathPoint& point) {
    return chip.nets.connections[point.pin];
  };
  for (const timing::Path& path : worst_paths(timer, kListedPaths)) {
    view::Finding finding{fmt::format("{} → {}", chip.plain_name(pin_of(path.points.front())),
                                      chip.plain_name(pin_of(path.points.back()))),
                          nanoseconds(path.slack_ns),
                          {}};
    for (const timing::PathPoint& point : path.points) {
      if (const auto at = chip.position(pin_of(point), poses))
        finding.points_um.push_back(to_um(*at));
    }
    if (!finding.points_um.empty()) scene.paths.push_back(std::move(finding));
  }
  const timing::Summary summary = timer.summary();
  scene.figures.emplace_back("worst slack", nanoseconds(summary.wns_ns));
  scene.figures.emplace_back("total negative", nanoseconds(summary.tns_ns));
}

}  // namespace wireloom::flow
