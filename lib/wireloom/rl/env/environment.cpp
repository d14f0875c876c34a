#include "wireloom/rl/env/environment.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/resources.h"
#include "wireloom/cost/macro_nets.h"
#include "wireloom/place/cells/problem.h"
#include "wireloom/rl/evaluation.h"

namespace wireloom::rl {
namespace {

std::unique_ptr<const Scene> make_scene(const Task& task, const EnvironmentOptions& options) {
  if (options.subdivision < 1 || options.subdivision > kMaxSubdivision)
    throw UsageError(fmt::format("the subdivision must be from 1 to {}", kMaxSubdivision));
  const GridSize grid = task.design.settings.grid;
  const double positions = 1.0 * grid.cells() * options.subdivision * options.subdivision;
  constexpr double kMostPositions = 1 << 28;  // Four images of each must fit an action's 32 bits.
  if (positions > kMostPositions) throw UsageError("that is too many positions; subdivide less");
  require_memory(positions * 2 * nn::kFeatures * sizeof(float), "an observation");

  Rules rules;
  rules.subdivision = options.subdivision;
  TrainSettings settings = default_settings(rules);
  settings.node_order = options.order;
  settings.rules.weights = options.weights;
  settings.rules.subdivision = options.subdivision;
  settings.rules.flips = options.flips;
  settings.rules.window = std::max(grid.columns, grid.rows) * options.subdivision;
  // Only the smoothed cost needs the thresholds of a finished placement.
  if (options.reward != Reward::kSteps && !options.observed.features) settings.finishing.moves = 0;
  Standing unused;
  return std::make_unique<Scene>(task, settings.rules,
                                 open_stage(task, settings, options.seed, unused));
}

void cover(const Environment& environment, const Box& box_um, std::vector<float>& covered) {
  environment.pixels.for_each_covered(
      Box::around(box_um.centre() + environment.pixel_shift_um, box_um.size()),
      [&](int cell, double share) {
        covered[cell] = std::min(covered[cell] + static_cast<float>(share), 1.0F);
      });
}

}  // namespace

Environment::Environment(Task given, const EnvironmentOptions& given_options)
    : task(std::move(given)),
      options(given_options),
      scene(make_scene(task, options)),
      wires(options.reward == Reward::kMacroWires ? cost::macro_nets(task.design.netlist)
                                                  : place::pin_nets_of(task.design.netlist),
            task.design.netlist.node_count()),
      pixels(task.floor.canvas_um, {scene->lattice.x.count(), scene->lattice.y.count()}),
      pixel_shift_um(Point{pixels.x.centre_um(0), pixels.y.centre_um(0)} -
                     scene->lattice.position_um(0)),
      covered(positions()) {
  for (const Box& box_um : place::make_floor(task.design, 0).obstacles_um)
    cover(*this, box_um, covered);
  if (options.observed.features) outlook.emplace(*scene);
  if (!options.observed.graph) return;
  std::vector<NodeId> order(scene->macros.size());
  std::ranges::transform(scene->macros, order.begin(), &Scene::Macro::node);
  graph = ct::observe({task.design.netlist, scene->placement, task.design.settings}, order);
}

Rollout::Rollout(const Environment& environment)
    : environment_(environment),
      scene_(*environment.scene),
      course_(scene_),
      rewards_(scene_),
      pulling_(scene_.placement),
      covered_(environment.covered) {
  if (environment.options.reward == Reward::kMacroWires) pulling_ = placement();
  if (environment.outlook) observer_.emplace(*environment.outlook);
  describe_turn();
}

void Rollout::describe_turn() {
  if (!observer_ || course_.over()) return;
  features_.resize(nn::padded(course_.actions().size()) * nn::kFeatures);
  observer_->observe(course_, features_.data());
}

std::uint32_t Rollout::nearest_legal(const cost::Pose& wanted) const {
  const auto distance = [&](std::uint32_t position) {
    const Point step = scene_.lattice.position_um(position) - wanted.centre_um;
    return step.x * step.x + step.y * step.y;
  };
  const std::uint32_t position = *std::ranges::min_element(course_.actions(), {}, distance);
  const auto image = std::ranges::find(macro().flips, wanted.orientation, [&](std::uint32_t flips) {
    return flipped(macro().anchor.orientation, flips);
  });
  const bool turns = environment_.options.flips && image != macro().flips.end();
  return (turns ? *image : 0) * environment_.positions() + position;
}

std::uint32_t Rollout::nearest_legal(std::uint32_t action) const {
  const std::uint32_t position = action % environment_.positions();
  const std::uint32_t image = action / environment_.positions();
  if (std::ranges::binary_search(course_.actions(), position) &&
      std::ranges::count(macro().flips, image) > 0) {
    return action;
  }
  return nearest_legal(
      {scene_.lattice.position_um(position), flipped(macro().anchor.orientation, image)});
}

double Rollout::step(std::uint32_t action) {
  const EnvironmentOptions& options = environment_.options;
  const Scene::Macro& placed = macro();
  course_.take(action % environment_.positions());
  if (options.flips) course_.take(action / environment_.positions());
  const cost::Pose& pose = course_.poses().back();
  pulling_.centre_um[placed.node] = pose.centre_um;
  pulling_.orientation[placed.node] = pose.orientation;
  if (options.observed.density)
    cover(environment_, Box::around(pose.centre_um, placed.size_um), covered_);

  double reward = rewards_.place(course_.turn() - 1, pose);
  if (options.reward != Reward::kSteps) reward = 0;
  if (options.reward == Reward::kMacroWires) {
    auto [x, y] = pose.centre_um;
    environment_.wires.grow(placed.node, pulling_, {&x, 1}, {&y, 1});
    reward = -(x + y) / (scene_.lattice.canvas_um.width + scene_.lattice.canvas_um.height);
  }
  if (course_.dead_end()) return reward + options.dead_end_reward * course_.dead_end_factor();
  if (course_.over()) {
    cost_ = rewards_.conclude();
    if (options.reward == Reward::kFinal) reward = -cost_.proxy(options.weights);
  }
  describe_turn();
  return reward;
}

Placement Rollout::placement() const {
  Placement placement = pulling_;
  for (std::size_t turn = course_.turn(); turn < scene_.macros.size(); ++turn)
    placement.centre_um[scene_.macros[turn].node] = kUnplaced;
  return placement;
}

void Rollout::map_wires(float* map) const {
  std::vector<double> xs = scene_.lattice.x.positions_um();
  std::vector<double> ys = scene_.lattice.y.positions_um();
  environment_.wires.grow(macro().node, pulling_, xs, ys);
  const double largest = std::ranges::max(xs) + std::ranges::max(ys);
  const double scale = largest > 0 ? 1 / largest : 0;
  for (const double y : ys) {
    for (const double x : xs) *map++ = static_cast<float>((x + y) * scale);
  }
}

void Rollout::observe(const Observation& to) const {
  const auto& [wire, density, features, graph] = environment_.options.observed;
  const std::size_t positions = environment_.positions();
  const std::span<const std::uint32_t> legal = course_.actions();
  std::fill_n(to.mask, environment_.actions(), 0);
  if (!course_.over()) {
    for (const std::uint32_t image : macro().flips) {
      if (image > 0 && !environment_.options.flips) break;
      for (const std::uint32_t position : legal) to.mask[image * positions + position] = 1;
    }
  }
  if (wire && course_.over()) std::fill_n(to.wire, positions, 0.0F);
  if (wire && !course_.over()) map_wires(to.wire);
  if (density) std::ranges::copy(covered_, to.density);
  for (int feature = 0; features && feature < nn::kFeatures; ++feature) {
    float* map = to.features + feature * positions;
    std::fill_n(map, positions, 0.0F);
    for (std::size_t i = 0; i < legal.size(); ++i)
      map[legal[i]] = features_[nn::feature_at(i, feature)];
  }
  if (!graph) return;

  using ct::Graph;
  const Graph& start = *environment_.graph;
  const double span_um = scene_.lattice.canvas_um.width + scene_.lattice.canvas_um.height;
  float* next = to.nodes;
  for (const auto& node : start.nodes) next = std::ranges::copy(node, next).out;
  for (std::size_t turn = 0; turn < course_.turn(); ++turn) {
    float* node = to.nodes + std::size_t{start.order[turn]} * Graph::kFeatures;
    node[Graph::kX] = static_cast<float>(course_.poses()[turn].centre_um.x / span_um);
    node[Graph::kY] = static_cast<float>(course_.poses()[turn].centre_um.y / span_um);
    node[Graph::kPlaced] = 1;
  }
}

}  // namespace wireloom::rl
