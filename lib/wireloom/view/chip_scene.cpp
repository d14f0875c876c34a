#include "wireloom/view/chip_scene.h"

#include <fmt/format.h>

#include "wireloom/chip/check.h"
#include "wireloom/chip/module_tree.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::view {
namespace {

using chip::Chip;
using chip::InstanceId;
using chip::Poses;

void add_nodes(const Chip& chip, const Poses& poses, Scene& scene) {
  Placement& placement = scene.placement;
  placement.resize(chip.instance_count() + chip.ports.size());
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const chip::MasterClass kind = chip.master_of(id).kind;
    const chip::Rect rect = chip.rect(id, poses[id]);
    scene.nodes.add_node(chip.plain_name(id),
                         is_cell(kind)                          ? NodeKind::kCell
                         : kind == chip::MasterClass::kTerminal ? NodeKind::kPort
                                                                : NodeKind::kHardMacro,
                         chip::size_um(rect.size()), chip.library.master_name(chip.masters[id]));
    if (has_position(poses[id].status)) placement.centre_um[id] = to_um(rect.centre());
    placement.orientation[id] = poses[id].orientation;
    placement.fixed[id] = is_fixed(poses[id].status) ? 1 : 0;
  }
  for (chip::PortId id = 0; id < chip.ports.size(); ++id) {
    const NodeId node =
        scene.nodes.add_node(chip.style.plain(chip.port_names[id]), NodeKind::kPort);
    if (const auto at = poses.ports[id].position()) placement.centre_um[node] = to_um(*at);
  }
}

// Only a macro's pins have terminals of their own.
Wiring wiring_of(const Chip& chip) {
  Wiring wiring;
  for (NodeId node = 0; node < chip.instance_count() + chip.ports.size(); ++node)
    wiring.terminals.push_back({node, {}});
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    for (const chip::Connection c : chip.nets[net]) {
      wiring.members.push_back(c.is_port() ? chip.instance_count() + c.pin : c.instance);
      if (!c.is_port() && !is_cell(chip.master_of(c.instance).kind)) {
        wiring.members.back() = wiring.terminals.size();
        wiring.terminals.push_back({c.instance, to_um(chip.library.pins[c.pin].offset)});
      }
      if (chip.drives(c)) std::swap(wiring.members.back(), wiring.members[wiring.start.back()]);
    }
    wiring.start.push_back(wiring.members.size());
    wiring.names.push_back(chip.style.plain(chip.nets.name[net]));
  }
  wiring.weight = chip.nets.weight;
  return wiring;
}

std::optional<chip::Rect> halo_of(const Chip& chip, const Poses& poses, InstanceId id) {
  const chip::Halo& halo = chip.rules_of(id).soft_halo;
  if (halo == chip::Halo{} || !has_position(poses[id].status)) return std::nullopt;
  return halo.around(chip.rect(id, poses[id]), poses[id].orientation);
}

void add_rules(const Chip& chip, const Poses& poses, std::vector<Region>& regions) {
  using Kind = chip::Blockage::Kind;
  regions.push_back({"core", to_um(chip.core()), ""});
  for (const chip::Blockage& blockage : chip.blockages) {
    const Box box = to_um(chip.rect(blockage, poses));
    switch (blockage.kind) {
      case Kind::kOutsideDie: regions.push_back({"blockage", box, "outside the die"}); break;
      case Kind::kHard: regions.push_back({"blockage", box, "blockage"}); break;
      case Kind::kSoft:
        // OpenROAD writes a macro's halo so, and the settings may state that too.
        if (!blockage.instance ||
            halo_of(chip, poses, *blockage.instance) != chip.rect(blockage, poses))
          regions.push_back({blockage.instance ? "halo" : "keep-out", box, "soft blockage"});
        break;
      case Kind::kPartial:
        regions.push_back(
            {"keep-out", box,
             fmt::format("partial blockage, {:g}% for cells", 100 * blockage.density)});
        break;
      case Kind::kMacrosOnly: regions.push_back({"keep-out", box, "keep-out for macros"}); break;
      case Kind::kRouting: break;
    }
  }
  for (const chip::Region& region : chip.regions) {
    const bool guide = region.kind == chip::Region::Kind::kGuide;
    const std::string_view noun = guide                                       ? "guide"
                                  : region.kind == chip::Region::Kind::kFence ? "fence"
                                                                              : "region";
    for (const chip::Rect& rect : region.rects)
      regions.push_back(
          {guide ? "guide" : "fence", to_um(rect), fmt::format("{} {}", noun, region.name)});
  }
  for (const auto& [id, rules] : chip.rules) {
    if (const auto halo = halo_of(chip, poses, id))
      regions.push_back({"halo", to_um(*halo), "halo of " + chip.plain_name(id)});
  }
}

HeatMap density_of(const Scene& scene) {
  constexpr double kCellsInTile = 50;
  const Box& box = scene.canvas_um;
  const GridSize size = square_grid(box.size(), scene.nodes.node_count() / kCellsInTile, 16,
                                    HeatMap::kMostTilesAlong);
  const Grid grid(box.size(), size);
  std::vector<double> values(size.cells());
  for (NodeId node = 0; node < scene.nodes.node_count(); ++node) {
    if (scene.nodes.kind[node] != NodeKind::kCell || !scene.placement.is_placed(node)) continue;
    grid.for_each_covered(Box::around(scene.placement.centre_um[node] - Point{box.x0, box.y0},
                                      scene.nodes.size_um[node]),
                          [&](int tile, double share) { values[tile] += share; });
  }
  return {"density", box, size, std::move(values)};
}

void add_violations(const Chip& chip, const Poses& poses, Scene& scene) {
  constexpr std::size_t kMostListed = 2000;
  std::size_t unplaced = 0;
  std::size_t others = 0;
  scene.at_fault.resize(scene.nodes.node_count());
  for (const chip::Violation& violation : check(chip, poses)) {
    if (violation.rule == chip::Rule::kUnplaced) {
      ++unplaced;
      continue;
    }
    for (const InstanceId id : violation.instances)
      scene.at_fault[id] = !is_cell(chip.master_of(id).kind);
    if (++others > kMostListed) continue;
    scene.violations.push_back({violation.text,
                                std::string(rule_name(violation.rule)),
                                {to_um(violation.where.low()), to_um(violation.where.high())}});
  }
  scene.figures.emplace_back("violations", std::to_string(others));
  if (unplaced > 0) scene.figures.emplace_back("unplaced", std::to_string(unplaced));
}

}  // namespace

Scene make_scene(std::string title, const Chip& chip, const Poses& poses) {
  Scene scene;
  scene.title = std::move(title);
  scene.canvas_um = to_um(hull(chip.die, chip.core()));
  if (scene.canvas_um.size().area() <= 0)
    throw InputError({chip.file}, "the design's die has no area");
  add_nodes(chip, poses, scene);
  scene.wiring = wiring_of(chip);
  chip::ModuleTree tree(chip);
  for (std::uint32_t module = 0; module < tree.paths.size(); ++module)
    scene.hierarchy.names.push_back(tree.paths[module]);
  scene.hierarchy.parents = std::move(tree.parents);
  scene.hierarchy.module_of = std::move(tree.module_of);
  scene.hierarchy.module_of.resize(scene.nodes.node_count());
  add_rules(chip, poses, scene.regions);
  scene.heat[static_cast<int>(Heat::kDensity)] = density_of(scene);
  const Size die = scene.canvas_um.size();
  scene.figures = {{"wirelength", fmt::format("{:.0f} µm", half_perimeter_um(chip, poses))},
                   {"die", fmt::format("{:.5g} × {:.5g} µm", die.width, die.height)}};
  add_violations(chip, poses, scene);
  return scene;
}

}  // namespace wireloom::view
