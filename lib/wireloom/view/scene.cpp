#include "wireloom/view/scene.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/text.h"
#include "wireloom/cost/physical_rules.h"

namespace wireloom::view {
namespace {

void add_regions(const Design& design, const cost::PhysicalRules& rules,
                 std::vector<Region>& regions) {
  const auto& [netlist, placement, settings] = design;
  const Floorplan& floorplan = rules.floorplan();
  for (const KeepOut& keep_out : floorplan.keep_outs) {
    regions.push_back(
        {"keep-out", keep_out.box_um, keep_out.macros_only ? "keep-out for macros" : "keep-out"});
  }
  for (const Fence& fence : floorplan.fences) {
    for (const Box& box : fence.boxes_um) regions.push_back({"fence", box, "fence " + fence.name});
  }
  for (const NodeId node : rules.hard_macros()) {
    const Halo& halo = rules[node].halo;
    if (halo == Halo{} || !placement.is_placed(node)) continue;
    regions.push_back({"halo",
                       halo.around(box_um(netlist, placement, node), placement.orientation[node]),
                       fmt::format("halo of {}", netlist.name[node])});
  }
}

Box find_shown_um(const Design& design) {
  Box shown = design.settings.canvas_box_um();
  const Box limit = shown.grown(std::max(shown.x1, shown.y1));  // Keeps the canvas visible.
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    if (!design.placement.is_placed(node)) continue;
    shown = hull(shown, box_um(design.netlist, design.placement, node));
  }
  return intersection(shown, limit);
}

}  // namespace

Scene::Scene(std::string heading, Design placed, const std::optional<Floorplan>& floorplan,
             Monitor& monitor)
    : title(std::move(heading)), design(std::move(placed)), shown_um(find_shown_um(design)) {
  auto& [netlist, placement, settings] = design;
  for (const Blockage& blockage : settings.blockages) {
    regions.push_back(
        {"blockage", blockage.box_um, fmt::format("blockage, rate {:g}", blockage.rate)});
  }
  std::optional<cost::PhysicalRules> rules;
  if (floorplan) {
    rules.emplace(*floorplan, netlist, settings.canvas_um, monitor);
    rules->fix_macros(placement);
    add_regions(design, *rules, regions);
  }
  cost::Evaluator evaluator(netlist);
  cost = evaluator.evaluate(placement, settings);
  maps = evaluator.maps();
  legality = cost::check_legality(netlist, placement, settings);
  if (rules) rules->check(placement, settings, legality);
}

std::vector<LegendEntry> legend_of(const Scene& scene) {
  const Netlist& netlist = scene.design.netlist;
  std::vector<LegendEntry> legend;
  const auto add = [&](std::string_view style, std::size_t count, std::string_view noun) {
    if (count > 0) legend.push_back({style, counted(count, noun)});
  };
  const NodeCounts counts = count_nodes(netlist);
  std::size_t fixed = 0;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kHardMacro) fixed += scene.design.placement.fixed[node];
  }
  add("hard", counts.hard_macros - fixed, "hard macro");
  add("hard fixed", fixed, "fixed macro");
  add("soft", counts.soft_macros, "cluster");
  add("cell", counts.cells, "standard cell");
  add("port", counts.ports, "port");
  for (const std::string_view kind : kRegionKinds) {
    add(kind, std::ranges::count(scene.regions, kind, &Region::kind),
        kind == "fence" ? "fenced area" : kind);
  }
  const std::vector<bool>& at_fault = scene.legality.at_fault;
  add("hard illegal", std::count(at_fault.begin(), at_fault.end(), true), "misplaced macro");
  return legend;
}

std::vector<std::pair<std::string, std::string>> figures_of(const Scene& scene,
                                                            const cost::Weights& weights) {
  const Settings& settings = scene.design.settings;
  const auto term = [](std::string_view name, double weight, double value) {
    return std::pair(fmt::format("{} × {:g}", name, weight), fmt::format("{:.4f}", value));
  };
  std::vector<std::pair<std::string, std::string>> figures = {
      {"proxy cost", fmt::format("{:.4f}", scene.cost.proxy(weights))},
      term("wirelength", weights.wirelength, scene.cost.wirelength),
      term("density", weights.density, scene.cost.density),
      term("congestion", weights.congestion, scene.cost.congestion),
      {"canvas",
       fmt::format("{:.5g} × {:.5g} µm", settings.canvas_um.width, settings.canvas_um.height)},
      {"grid", fmt::format("{} × {}", settings.grid.columns, settings.grid.rows)},
      {"legal", scene.legality.legal() ? "yes" : "no"}};
  if (const std::size_t unplaced = scene.legality.unplaced.count; unplaced > 0) {
    figures.emplace_back("unplaced macros", std::to_string(unplaced));
  }
  return figures;
}

HeatMap::HeatMap(Heat heat, const Scene& scene)
    : name(heat == Heat::kDensity      ? "density"
           : heat == Heat::kHorizontal ? "horizontal load"
           : heat == Heat::kVertical   ? "vertical load"
                                       : "congestion"),
      grid(scene.design.settings.canvas_um, heat == Heat::kDensity
                                                ? scene.design.settings.grid
                                                : scene.design.settings.congestion_grid),
      values(heat == Heat::kDensity    ? scene.maps.density
             : heat == Heat::kVertical ? scene.maps.vertical
                                       : scene.maps.horizontal) {
  for (std::size_t cell = 0; heat == Heat::kCongestion && cell < values.size(); ++cell) {
    values[cell] = std::max(values[cell], scene.maps.vertical[cell]);
  }
  full_scale = std::max(1.0, *std::max_element(values.begin(), values.end()));
}

}  // namespace wireloom::view
