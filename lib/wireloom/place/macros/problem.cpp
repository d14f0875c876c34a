#include "wireloom/place/macros/problem.h"

#include <numeric>

#include "wireloom/place/macros/moves.h"

namespace wireloom::place {
namespace {

std::vector<cost::BodyId> bodies_of(const std::vector<Piece>& pieces,
                                    const cost::MoveModel& model) {
  std::vector<cost::BodyId> bodies;
  cost::BodyId body = 0;
  for (const Piece& piece : pieces) {
    while (model.bodies[body].node != piece.node) ++body;
    bodies.push_back(body);
  }
  return bodies;
}

}  // namespace

double Problem::bias(cost::BodyId body, Point centre_um) const {
  return periphery_cost * depth_um3(floor.canvas_um, model.bodies[body].size_um, centre_um);
}

double Problem::bias(std::span<const cost::Pose> poses) const {
  double sum = 0;
  for (const cost::BodyId body : hard_body) sum += bias(body, poses[body].centre_um);
  return sum;
}

Problem::Problem(cost::MoveModel costs, Floor rules)
    : floor(std::move(rules)),
      model(std::move(costs)),
      grid(model.settings.canvas_um, model.settings.grid),
      congestion_grid(model.settings.canvas_um, model.settings.congestion_grid),
      hard_body(bodies_of(floor.hard, model)),
      soft_body(bodies_of(floor.soft, model)),
      twins(floor.hard.size()),
      by_size(floor.hard.size()) {
  const auto smaller = [&](std::uint32_t a, std::uint32_t b) {
    const Size first = floor.hard[a].keepout_um;
    const Size second = floor.hard[b].keepout_um;
    return std::pair(first.area(), first.width) < std::pair(second.area(), second.width);
  };
  std::iota(by_size.begin(), by_size.end(), 0);
  std::stable_sort(by_size.begin(), by_size.end(), smaller);
  for (std::uint32_t piece = 0; piece < twins.size(); ++piece) {
    const auto [first, end] = std::equal_range(by_size.begin(), by_size.end(), piece, smaller);
    twins[piece] = {static_cast<std::uint32_t>(first - by_size.begin()),
                    static_cast<std::uint32_t>(end - first)};
  }
}

}  // namespace wireloom::place
