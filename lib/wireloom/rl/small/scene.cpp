#include "wireloom/rl/small/scene.h"

#include <algorithm>
#include <utility>

namespace wireloom::rl {

Scene::Scene(const Task& task, const Rules& given_rules, const Stage& stage)
    : design(task.design),
      rules(given_rules),
      lattice(task, rules.subdivision),
      placement(placement_of(design, stage.poses)),
      model(design.netlist, placement, design.settings, rules.weights),
      density_hinge{stage.density_threshold, rules.density_rounding},
      congestion_hinge{stage.congestion_threshold, rules.congestion_rounding} {
  for (const NodeId node : stage.order) {
    const auto body = std::ranges::lower_bound(model.bodies, node, {}, &cost::Body::node);
    macros.push_back({node,
                      static_cast<cost::BodyId>(body - model.bodies.begin()),
                      std::exchange(body->size_um, {}),
                      {placement.centre_um[node], placement.orientation[node]},
                      task.piece(node),
                      {}});
    Macro& macro = macros.back();
    for (std::uint32_t flips = 0; flips < 4; ++flips) {
      if (macro.piece.orientations.has(flipped(macro.anchor.orientation, flips)))
        macro.flips.push_back(flips);
    }
  }
  start.emplace(model, model.poses_in(placement));
  weigh_clusters(*start, 1, rules.cluster_share);
  start->set_hinges(density_hinge, congestion_hinge);
}

void Scene::weigh_clusters(cost::IncrementalEvaluator& evaluator, double from, double to) const {
  if (from == to) return;
  for (const cost::Body& body : model.bodies) {
    if (body.hard || placement.fixed[body.node] != 0) continue;
    evaluator.cover(placement.centre_um[body.node], body.size_um, to - from, false);
  }
}

Course::Course(const Scene& scene) : scene_(scene) { begin_turn(); }

// The window grows until it has room.
void Course::begin_turn() {
  if (turn() == scene_.macros.size()) return;
  const Scene::Macro& macro = scene_.macros[turn()];
  const Lattice& lattice = scene_.lattice;
  for (int side = scene_.rules.window;; side *= 2) {
    const Window window = lattice.around(macro.anchor.centre_um, side, macro.piece);
    mask_.mark(lattice, macro.piece.keepout_um, window, placed_um_);
    if (!mask_.legal().empty() || window == lattice.inside(macro.piece)) return;
  }
}

std::span<const std::uint32_t> Course::actions() const {
  if (flipping_) return scene_.macros[turn()].flips;
  if (turn() == scene_.macros.size()) return {};
  return mask_.legal();
}

cost::Pose Course::pose_after(std::uint32_t action) const {
  const Orientation own = scene_.macros[turn()].anchor.orientation;
  if (flipping_) return {poses_.back().centre_um, flipped(own, action)};
  return {scene_.lattice.position_um(action), own};
}

bool Course::take(std::uint32_t action) {
  const cost::Pose pose = pose_after(action);
  poses_.resize(turn() + 1);
  poses_.back() = pose;
  flipping_ = scene_.rules.flips && !flipping_;
  if (flipping_) return false;
  placed_um_.push_back(scene_.macros[turn()].piece.keepout_at(pose.centre_um));
  begin_turn();
  return true;
}

double RewardModel::place(std::size_t turn, const cost::Pose& pose) {
  const Scene::Macro& macro = scene_.macros[turn];
  const cost::Move move{macro.body, pose};
  const double wires = evaluator_.propose({&move, 1});
  evaluator_.accept();
  return -(wires + evaluator_.cover(pose.centre_um, macro.size_um, 1, true));
}

double RewardModel::quote(std::size_t turn, const cost::Pose& pose) {
  const Scene::Macro& macro = scene_.macros[turn];
  const cost::Move move{macro.body, pose};
  const double area = evaluator_.cover(pose.centre_um, macro.size_um, 1, true);
  const double wires = evaluator_.propose({&move, 1});
  evaluator_.reject();
  evaluator_.cover(pose.centre_um, macro.size_um, -1, true);
  return -(wires + area);
}

cost::Cost RewardModel::conclude() {
  scene_.weigh_clusters(evaluator_, scene_.rules.cluster_share, 1);
  return evaluator_.cost();
}

}  // namespace wireloom::rl
