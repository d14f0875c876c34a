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

std::vector<std::pair<std::string, std::string>> figures_of(const Settings& settings,
                                                            const cost::Cost& cost,
                                                            const cost::Legality& legality,
                                                            const cost::Weights& weights) {
  const auto term = [](std::string_view name, double weight, double value) {
    return std::pair(fmt::format("{} × {:g}", name, weight), fmt::format("{:.4f}", value));
  };
  std::vector<std::pair<std::string, std::string>> figures = {
      {"proxy cost", fmt::format("{:.4f}", cost.proxy(weights))},
      term("wirelength", weights.wirelength, cost.wirelength),
      term("density", weights.density, cost.density),
      term("congestion", weights.congestion, cost.congestion),
      {"canvas",
       fmt::format("{:.5g} × {:.5g} µm", settings.canvas_um.width, settings.canvas_um.height)},
      {"grid", fmt::format("{} × {}", settings.grid.columns, settings.grid.rows)},
      {"legal", legality.legal() ? "yes" : "no"}};
  if (legality.unplaced.count > 0)
    figures.emplace_back("unplaced macros", std::to_string(legality.unplaced.count));
  return figures;
}

}  // namespace

Box Scene::shown_um() const {
  Box shown = canvas_um;
  const Box limit =
      shown.grown(std::max(shown.size().width, shown.size().height));  // Keeps the canvas visible.
  for (NodeId node = 0; node < nodes.node_count(); ++node) {
    if (placement.is_placed(node)) shown = hull(shown, box_um(nodes, placement, node));
  }
  return intersection(shown, limit);
}

void Scene::set_loads(const Box& box_um, GridSize size, std::vector<double> horizontal,
                      std::vector<double> vertical) {
  std::vector<double> larger(horizontal.size());
  std::ranges::transform(horizontal, vertical, larger.begin(),
                         [](double a, double b) { return std::max(a, b); });
  heat[static_cast<int>(Heat::kCongestion)] = {"congestion", box_um, size, std::move(larger)};
  heat[static_cast<int>(Heat::kHorizontal)] = {"horizontal load", box_um, size,
                                               std::move(horizontal)};
  heat[static_cast<int>(Heat::kVertical)] = {"vertical load", box_um, size, std::move(vertical)};
}

Scene make_scene(std::string title, Design design, const cost::Weights& weights,
                 const std::optional<Floorplan>& floorplan, Monitor& monitor) {
  auto& [netlist, placement, settings] = design;
  Scene scene;
  scene.title = std::move(title);
  scene.canvas_um = settings.canvas_box_um();
  scene.grid = settings.grid;
  for (const Blockage& blockage : settings.blockages) {
    scene.regions.push_back(
        {"blockage", blockage.box_um, fmt::format("blockage, rate {:g}", blockage.rate)});
  }
  std::optional<cost::PhysicalRules> rules;
  if (floorplan) {
    rules.emplace(*floorplan, netlist, settings.canvas_um, monitor);
    rules->fix_macros(placement);
    add_regions(design, *rules, scene.regions);
  }
  cost::Evaluator evaluator(netlist);
  const cost::Cost cost = evaluator.evaluate(placement, settings);
  cost::Maps maps = evaluator.maps();
  scene.heat[static_cast<int>(Heat::kDensity)] = {"density", scene.canvas_um, settings.grid,
                                                  std::move(maps.density)};
  scene.set_loads(scene.canvas_um, settings.congestion_grid, std::move(maps.horizontal),
                  std::move(maps.vertical));
  cost::Legality legality = cost::check_legality(netlist, placement, settings);
  if (rules) rules->check(placement, settings, legality);
  scene.figures = figures_of(settings, cost, legality, weights);
  scene.at_fault = std::move(legality.at_fault);

  cost::TerminalNets nets(netlist);
  scene.wiring = {std::move(nets.terminals),
                  std::move(nets.start),
                  std::move(nets.members),
                  std::move(nets.weight),
                  {}};
  for (NodeId node = 0; node < netlist.node_count(); ++node)
    netlist.size_um[node] = footprint_um(netlist, settings, node);
  scene.nodes = std::move(netlist);
  scene.placement = std::move(placement);
  return scene;
}

std::vector<LegendEntry> legend_of(const Scene& scene) {
  const Netlist& netlist = scene.nodes;
  std::vector<LegendEntry> legend;
  const auto add = [&](std::string_view style, std::size_t count, std::string_view noun) {
    if (count > 0) legend.push_back({style, counted(count, noun)});
  };
  const NodeCounts counts = count_nodes(netlist);
  std::size_t fixed = 0;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kHardMacro) fixed += scene.placement.fixed[node];
  }
  add("hard", counts.hard_macros - fixed, "hard macro");
  add("hard fixed", fixed, "fixed macro");
  add("soft", counts.soft_macros, "cluster");
  add("cell", counts.cells, "standard cell");
  add("port", counts.ports, "port");
  for (const std::string_view kind : std::span(kRegionKinds).subspan(1)) {
    add(kind, std::ranges::count(scene.regions, kind, &Region::kind),
        kind == "fence" ? "fenced area" : kind);
  }
  const std::vector<bool>& at_fault = scene.at_fault;
  add("hard illegal", std::count(at_fault.begin(), at_fault.end(), true), "misplaced macro");
  add("violation", scene.violations.size(), "violation");
  add("hot-spot", scene.hot_spots.size(), "hot spot");
  if (!scene.paths.empty()) legend.push_back({"path", "timing path"});
  return legend;
}

}  // namespace wireloom::view
