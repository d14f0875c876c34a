#include "wireloom/rl/stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "wireloom/base/hash.h"
#include "wireloom/base/scanner.h"
#include "wireloom/cost/hinge.h"
#include "wireloom/place/cells/force_directed.h"
#include "wireloom/place/cells/global_placer.h"
#include "wireloom/place/macros/cooling.h"
#include "wireloom/rl/lattice.h"

namespace wireloom::rl {
namespace {

std::string hash_of(const Design& design) {
  const auto& [netlist, placement, settings] = design;
  Hasher hasher;
  hasher.add_array(netlist.kind);
  hasher.add_array(netlist.size_um);
  hasher.add_array(netlist.owner);
  hasher.add_array(netlist.offset_um);
  hasher.add_array(netlist.net_start);
  hasher.add_array(netlist.net_nodes);
  hasher.add_array(netlist.net_weight);
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPin || !placement.is_placed(node)) continue;
    hasher.add(node);
    hasher.add(placement.centre_um[node]);
    hasher.add(placement.fixed[node]);
  }
  hasher.add_array(placement.orientation);
  hasher.add(settings.canvas_um);
  hasher.add(std::array{settings.grid, settings.congestion_grid});
  hasher.add(std::array{settings.routes, settings.macro_routes});
  hasher.add(std::array{settings.smoothing, static_cast<int>(settings.square_soft_macros)});
  hasher.add_array(settings.blockages);
  return hasher.text();
}

void check_room(const Task& task, const Rules& rules, std::span<const NodeId> macros) {
  const Design& design = task.design;
  const Lattice lattice(design, rules.policy == PolicyKind::kSmall ? rules.subdivision : 1);
  Mask mask;
  if (const double positions = 1.0 * lattice.x.count() * lattice.y.count();
      positions < static_cast<double>(macros.size())) {
    throw CheckFailure(fmt::format("{}: {} do not fit on {} x {} positions; try another --grid",
                                   task.name, counted(macros.size(), "macro"), lattice.x.count(),
                                   lattice.y.count()));
  }
  for (const NodeId node : macros) {
    const Size size = design.netlist.size_um[node];
    mask.mark(lattice, size, lattice.inside(size), {});
    if (!mask.legal().empty()) continue;
    throw CheckFailure(fmt::format(
        "{}: {} is {:g} x {:g}, and fits at none of the {} x {} positions; try another --grid{}",
        task.name, quote_excerpt(design.netlist.name[node]), size.width, size.height,
        lattice.x.count(), lattice.y.count(),
        rules.policy == PolicyKind::kSmall ? " or --subdivision" : ""));
  }
}

// A cluster's own shape stays on the canvas.
void pull_clusters_in(Design& design) {
  for (const place::Piece& piece : place::make_floor(design, 0).soft) {
    Point& centre = design.placement.centre_um[piece.node];
    centre = piece.clamped(centre);
  }
}

bool all_placed(const Design& design) {
  return std::ranges::none_of(poses_of(design.netlist, design.placement),
                              [](const cost::Pose& pose) { return std::isnan(pose.centre_um.x); });
}

}  // namespace

Task::Task(Design given, std::string file_name)
    : design(std::move(given)), name(std::move(file_name)), hash(hash_of(design)) {}

std::vector<NodeId> movable_macros(const Design& design) {
  std::vector<NodeId> macros;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    if (design.netlist.kind[node] == NodeKind::kHardMacro && design.placement.fixed[node] == 0) {
      macros.push_back(node);
    }
  }
  return macros;
}

std::vector<NodeId> read_node_order(InputFile file, const Design& design) {
  const Netlist& netlist = design.netlist;
  NameTable names;
  std::vector<NodeId> node_of;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (names.intern(netlist.name[node]) == node_of.size()) node_of.push_back(node);
  }
  std::vector<std::uint8_t> awaited(netlist.node_count());
  for (const NodeId node : movable_macros(design)) awaited[node] = 1;

  Scanner scanner(std::move(file));
  std::vector<NodeId> order;
  while (scanner.next_line()) {
    const std::string_view name = trim(scanner.line());
    const std::optional<std::uint32_t> found = names.find(name);
    if (!found && (name.empty() || name.starts_with('#'))) continue;
    if (!found) scanner.fail_expected("the name of a node", name);
    const NodeId node = node_of[*found];
    if (netlist.kind[node] != NodeKind::kHardMacro || design.placement.fixed[node] != 0) continue;
    if (std::exchange(awaited[node], 0) == 0) scanner.fail(quote_excerpt(name) + " comes twice");
    order.push_back(node);
  }
  if (const auto left = std::ranges::find(awaited, 1); left != awaited.end()) {
    throw InputError({scanner.file().name()},
                     "it lacks the macro " + quote_excerpt(netlist.name[left - awaited.begin()]));
  }
  return order;
}

std::vector<cost::Pose> poses_of(const Netlist& netlist, const Placement& placement) {
  std::vector<cost::Pose> poses;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (!has_area(netlist.kind[node])) continue;
    poses.push_back({placement.centre_um[node], placement.orientation[node]});
  }
  return poses;
}

Placement placement_of(const Design& design, std::span<const cost::Pose> poses) {
  Placement placement = design.placement;
  auto pose = poses.begin();
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    if (!has_area(design.netlist.kind[node])) continue;
    if (placement.fixed[node] == 0 || !placement.is_placed(node)) {
      placement.centre_um[node] = pose->centre_um;
      placement.orientation[node] = pose->orientation;
    }
    ++pose;
  }
  return placement;
}

bool poses_suit(const Design& design, std::span<const cost::Pose> poses) {
  const auto turn = [](const cost::Pose& pose) { return is_quarter_turn(pose.orientation); };
  return std::ranges::equal(poses, poses_of(design.netlist, design.placement), {}, turn, turn);
}

void place_clusters(Design& design, CellPlacer placer, bool mixed) {
  if (!mixed && place::make_floor(design, 0).soft.empty() && all_placed(design)) return;
  if (placer == CellPlacer::kElectrostatic) {
    place::place_globally(design, mixed, {.density = 0.425, .bins = GridSize{128, 128}});
  } else {
    std::vector<place::ForcePhase> phases = place::default_force_phases(design.settings.canvas_um);
    for (std::size_t i = 1; mixed && i < phases.size(); ++i) {
      phases[i].max_move_um *= 2;
      phases[i].repel /= 10;
    }
    place::place_by_forces(design, {.phases = phases, .move_macros = mixed});
  }
  pull_clusters_in(design);
}

Stage first_stage(const Task& task, const Rules& rules, NodeOrder order, std::uint64_t seed) {
  Design design = task.design;
  Stage stage{task.hash, task.name, movable_macros(design), {}};
  if (stage.order.empty()) {
    throw InputError({task.name}, "it has no movable hard macro, so there is nothing to learn");
  }
  check_room(task, rules, stage.order);
  if (!task.order.empty()) {
    stage.order = task.order;
  } else if (order != NodeOrder::kLargestFirst) {
    RandomStream(seed).shuffle(stage.order);
  } else {
    std::ranges::stable_sort(stage.order, std::greater(),
                             [&](NodeId node) { return design.netlist.size_um[node].area(); });
  }

  if (rules.policy == PolicyKind::kCircuitTraining) {
    place_clusters(design, rules.cell_placer, true);
  } else if (!all_placed(design)) {
    place::place_globally(design, false, {.bins = {}});
  }
  pull_clusters_in(design);
  stage.poses = poses_of(design.netlist, design.placement);
  fit_thresholds(task.design, rules, stage.poses, stage);
  return stage;
}

void check_stage(const Task& task, const Stage& stage) {
  std::vector<NodeId> macros = stage.order;
  std::ranges::sort(macros);
  if (stage.design_hash != task.hash || macros.empty() || macros != movable_macros(task.design) ||
      !poses_suit(task.design, stage.poses)) {
    throw InputError({task.name}, "the policy's record of this design does not suit it");
  }
}

void fit_thresholds(const Design& design, const Rules& rules, std::span<const cost::Pose> poses,
                    Stage& stage) {
  cost::Evaluator evaluator(design.netlist);
  Placement placement = placement_of(design, poses);
  const double densest = 2 * evaluator.evaluate(placement, design.settings).density;
  auto [densities, loads, vertical] = evaluator.maps();
  loads.insert(loads.end(), vertical.begin(), vertical.end());

  for (const place::Piece& piece : place::make_floor(design, 0).soft)
    placement.centre_um[piece.node] = kUnplaced;
  evaluator.evaluate(placement, design.settings);
  for (std::size_t cell = 0; cell < densities.size(); ++cell) {
    densities[cell] =
        std::lerp(evaluator.maps().density[cell], densities[cell], rules.cluster_share);
  }
  cost::Hinge density{0, rules.density_rounding};
  cost::Hinge congestion{0, rules.congestion_rounding};
  density.fit(densities, cost::tail_size(design.settings.grid.cells()));
  congestion.fit(loads, cost::tail_size(design.settings.congestion_grid.cells()));
  // Macros gain nothing by spreading further than the clusters manage to.
  if (rules.cluster_share < 1)
    density.threshold = std::max(density.threshold, densest + rules.density_rounding / 3);
  stage.density_threshold = density.threshold;
  stage.congestion_threshold = congestion.threshold;
}

Finished finish(const Design& design, Placement placement, const cost::Weights& weights,
                int moves_per_cluster, Heat heat, std::uint64_t seed, const Monitor& monitor) {
  constexpr double kLowHeatSkip = 0.42;  // Of the cooling schedule.
  const auto& [netlist, given, settings] = design;
  cost::Evaluator evaluator(netlist);
  const cost::Cost before = evaluator.evaluate(placement, settings);
  place::Floor floor = place::make_floor(design, 0);
  floor.hard.clear();
  if (moves_per_cluster == 0 || floor.soft.empty()) {
    return {poses_of(netlist, placement), before, before};
  }
  const place::Problem problem(
      cost::MoveModel(netlist, placement, settings, weights, place::kMaxNetTerminals),
      std::move(floor));
  place::ChainState chain = place::start_chain(problem, problem.model.poses_in(placement));

  const double from =
      place::first_progress(moves_per_cluster) + (heat == Heat::kLow ? kLowHeatSkip : 0);
  const place::Cooling cooling{from, 1, chain.figures.scales};
  chain = place::cool(problem, std::move(chain), cooling,
                      {problem.piece_count() * moves_per_cluster}, RandomStream(seed), monitor);
  problem.model.store(chain.best_poses, placement);
  return {poses_of(netlist, placement), before, evaluator.evaluate(placement, settings)};
}

}  // namespace wireloom::rl
