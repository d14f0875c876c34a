#include "wireloom/route/report.h"

#include <fmt/format.h>

#include <cmath>

#include "wireloom/base/table_cell.h"
#include "wireloom/base/text.h"

namespace wireloom::route {
namespace {

constexpr std::size_t kMostListedNets = 20;

// Whole where it is, and else without the noise of single precision.
Json count_json(double wires) {
  const double rounded = std::ceil(wires * 1000) / 1000;
  return rounded == std::floor(rounded) ? Json(static_cast<std::int64_t>(rounded)) : Json(rounded);
}

Json with_totals(Json object, const Totals& totals) {
  object.set("capacity", count_json(totals.capacity))
      .set("demand", count_json(totals.demand))
      .set("overflow", count_json(totals.overflow))
      .set("worst_overflow", count_json(totals.worst_overflow));
  return object;
}

std::string_view direction_name(bool vertical) { return vertical ? "vertical" : "horizontal"; }

std::int64_t via_count(const Routes& routes) {
  std::int64_t vias = 0;
  for (NetId net = 0; net + 1 < routes.start.size(); ++net) {
    for (const RouteNode& node : routes[net])
      vias += std::abs(node.level - routes[net][node.parent].level);
  }
  return vias;
}

Json spot_json(const chip::Chip& chip, const HotSpot& spot) {
  Json macros = Json::array();
  for (const chip::InstanceId id : spot.macros) macros.push(chip.plain_name(id));
  Json nets = Json::array();
  for (const NetId net : std::span(spot.nets).first(std::min(spot.nets.size(), kMostListedNets)))
    nets.push(chip.style.plain(chip.nets.name[net]));
  const Box box = to_um(spot.rect);
  return Json::object({{"box_um", Json::array({box.x0, box.y0, box.x1, box.y1})},
                       {"overflow", count_json(spot.total_overflow())},
                       {"direction", direction_name(spot.is_vertical())},
                       {"share_unavailable", spot.share_unavailable},
                       {"macros", macros},
                       {"net_count", spot.nets.size()},
                       {"passing_nets", spot.passing_nets},
                       {"nets", nets}});
}

}  // namespace

std::string_view depth_name(Depth depth) {
  return depth == Depth::kRudy ? "rudy" : depth == Depth::kLShapes ? "l" : "full";
}

Json route_figures(const Router& router, const Result& result, std::span<const HotSpot> spots) {
  const chip::Chip& chip = router.chip();
  const LayerStack& stack = router.stack();
  Json figures = with_totals(Json::object({{"format_version", kFiguresVersion},
                                           {"design", chip.name},
                                           {"nets", chip.nets.count()},
                                           {"pins", chip.nets.connections.size()},
                                           {"depth", depth_name(result.depth)}}),
                             result.totals);
  figures.set("wirelength_um", result.wirelength_um);
  if (result.routes) figures.set("vias", via_count(*result.routes)).set("rounds", result.rounds);
  figures.set("gcell_um", chip::to_um(stack.grid.side))
      .set("columns", stack.grid.columns)
      .set("rows", stack.grid.rows);
  for (const bool vertical : {false, true})
    figures.set(direction_name(vertical), with_totals({}, result.congestion.totals(vertical)));
  Json& fullest = figures.member("fullest");
  for (const double percent : {0.5, 1.0, 2.0, 5.0})
    fullest.set(fmt::format("{}%", percent), result.congestion.fullest_mean(percent / 100));
  Json layers = Json::array();
  for (std::size_t level = 0; level < result.layers.size(); ++level) {
    if (!stack.signal.holds(level)) continue;
    const StackLayer& layer = stack.layers[level];
    layers.push(with_totals(Json::object({{"layer", chip.library.layer_names[layer.id]},
                                          {"direction", direction_name(layer.vertical)},
                                          {"adjustment", layer.adjustment}}),
                            result.layers[level]));
  }
  Json regions = Json::array();
  for (const HotSpot& spot : spots) regions.push(spot_json(chip, spot));
  figures.set("layers", layers).set("hot_spots", regions);
  return figures;
}

void write_layer_table(OutputFile& out, const Router& router, const Result& result) {
  const auto row = [&](std::string_view name, std::string_view direction, const Totals& totals) {
    out.print("{}\t{}\t{}\t{}\t{}\t{}\n", name, direction, count_json(totals.capacity).dump(),
              count_json(totals.demand).dump(), count_json(totals.overflow).dump(),
              count_json(totals.worst_overflow).dump());
  };
  out.write("layer\tdirection\tcapacity\tdemand\toverflow\tworst_overflow\n");
  for (std::size_t level = 0; level < result.layers.size(); ++level) {
    if (!router.stack().signal.holds(level)) continue;
    const StackLayer& layer = router.stack().layers[level];
    row(table_cell(printable(router.chip().library.layer_names[layer.id])),
        direction_name(layer.vertical), result.layers[level]);
  }
  row("total", "both", result.totals);
}

std::string summary(const Result& result) {
  const Totals& totals = result.totals;
  const std::string overflow = "overflow " + count_json(totals.overflow).dump();
  std::string verdict = "it routes";
  if (result.depth != Depth::kFull) {
    verdict = "estimated " + overflow + (totals.overflow > 0 ? ", which detours may remove" : "");
  } else if (totals.overflow > 0) {
    verdict =
        fmt::format("it does not route: {} after {}", overflow, counted(result.rounds, "round"));
  }
  return fmt::format("{}; wirelength {:.1f} um; {:.1f}% of the capacity is used", verdict,
                     result.wirelength_um, 100 * totals.demand / std::max(totals.capacity, 1.0));
}

}  // namespace wireloom::route
