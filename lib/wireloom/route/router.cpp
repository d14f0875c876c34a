#include "wireloom/route/router.h"

#include "wireloom/base/resources.h"
#include "wireloom/base/tally.h"
#include "wireloom/route/estimates.h"
#include "wireloom/route/layer_assignment.h"
#include "wireloom/route/negotiation.h"

namespace wireloom::route {
namespace {

constexpr double kBytesOfGcell = 80;
constexpr double kBytesOfGcellOnLayer = 6;
constexpr double kBytesOfCrossedEdge = 16;

}  // namespace

Router::Router(const chip::Chip& chip)
    : chip_(chip),
      stack_(layer_stack(chip)),
      pins_(chip, stack_),
      capacity_model_(chip, stack_, pins_),
      shaper_(chip, stack_.grid, pins_) {
  require_memory(grid().size() * (kBytesOfGcell + kBytesOfGcellOnLayer * stack_.layers.size()),
                 fmt::format("a grid of {} by {} gcells", grid().columns, grid().rows));
}

Result Router::route(const chip::Poses& poses, const Capacities& capacities, const Options& options,
                     Monitor& monitor) const {
  Result result;
  result.depth = options.depth;
  result.congestion = {grid(), capacities.by_edge, {}};
  std::vector<float>& demand = result.congestion.demand;
  std::vector<PlanarRoute> planar;
  std::optional<double> edges_of_trees;
  if (options.depth == Depth::kRudy) {
    const NetBoxes boxes = shaper_.boxes(poses, options.threads);
    demand = rudy_demand(grid(), boxes, options.threads);
    result.wirelength_um = boxes.length_um;
  } else if (options.depth == Depth::kLShapes) {
    const NetTrees trees = shaper_.trees(poses, false, options.threads);
    demand = l_shape_demand(grid(), trees, options.threads);
    result.wirelength_um = trees.length_um;
  } else {
    const NetTrees trees = shaper_.trees(poses, true, options.threads);
    require_memory(trees.edges * kBytesOfCrossedEdge, "routing these wires");
    Negotiation negotiation =
        negotiate(grid(), capacities.by_edge, trees, options.effort, options.threads, monitor);
    demand = std::move(negotiation.demand);
    planar = std::move(negotiation.routes);
    result.rounds = negotiation.rounds;
    result.interrupted = monitor.stop_requested();
    result.wirelength_um = trees.length_um;
    edges_of_trees = trees.edges;
  }
  result.totals = result.congestion.totals();
  if (edges_of_trees) {
    const double detours = std::max(result.totals.demand - *edges_of_trees, 0.0);
    result.wirelength_um += detours * chip::to_um(grid().side);
  }
  if (!options.assign_layers) return result;
  if (options.depth != Depth::kFull) {
    result.layers = fill_layers(stack_, capacities, demand);
    return result;
  }
  LayerAssignment assignment =
      assign_layers(chip_, poses, stack_, pins_, capacities, planar, options.threads);
  result.layers = std::move(assignment.layers);
  result.routes = std::move(assignment.routes);
  return result;
}

void require_placed(const chip::Chip& chip, const chip::Poses& poses) {
  Tally instances;
  for (chip::InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (poses[id].status == chip::Status::kUnplaced) instances.add(chip.plain_name(id));
  }
  Tally ports;
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    for (const chip::Connection end : chip.nets[net]) {
      if (end.is_port() && chip.nets[net].size() > 1 && !poses.ports[end.pin].position())
        ports.add(chip.style.plain(chip.port_names[end.pin]));
    }
  }
  for (const auto& [tally, noun] : {std::pair(&instances, "instance"), {&ports, "port"}}) {
    if (tally->count() == 0) continue;
    throw InputError({chip.file},
                     fmt::format("cannot route with {} unplaced: {}; run place-chip first",
                                 counted(tally->count(), noun), tally->names()));
  }
}

}  // namespace wireloom::route
