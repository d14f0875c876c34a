#include "wireloom/place/macros/proposer.h"

namespace wireloom::place {
namespace {

constexpr int kStepSizes = 256;
constexpr double kSwapReach = 1.5;  // In bins.
constexpr double kMostShoved = 4;

}  // namespace

Proposer::Proposer(const Problem& problem, std::span<const cost::Pose> poses)
    : problem_(&problem),
      boxes_(problem.floor.hard.size() + problem.floor.obstacles_um.size(),
             problem.floor.slack_um()),
      hard_bins_(problem.floor.canvas_um, problem.floor.hard.size()),
      soft_bins_(problem.floor.canvas_um, problem.floor.soft.size()) {
  const Floor& floor = problem.floor;
  for (std::size_t i = 0; i < floor.obstacles_um.size(); ++i) {
    boxes_.set(floor.hard.size() + i, floor.obstacles_um[i]);
  }
  for (std::uint32_t piece = 0; piece < floor.hard.size(); ++piece) lifted_.push_back(piece);
  settle(poses);
  survey(poses);
  set_stride(1);
}

void Proposer::set_stride(double stride) {
  const double growth = std::pow(kLargestStep / (kSmallestStep * stride), 1.0 / kStepSizes);
  step_sizes_.assign(1, kSmallestStep * stride);
  while (step_sizes_.size() < kStepSizes) step_sizes_.push_back(step_sizes_.back() * growth);
}

void Proposer::survey(std::span<const cost::Pose> poses) {
  hard_bins_.rebuild(problem_->hard_body, poses);
  soft_bins_.rebuild(problem_->soft_body, poses);
}

void Proposer::settle(std::span<const cost::Pose> poses) {
  for (const std::uint32_t piece : lifted_) {
    boxes_.set(piece,
               problem_->floor.hard[piece].keepout_at(poses[problem_->hard_body[piece]].centre_um));
  }
  lifted_.clear();
  moves_.clear();
}

std::span<const cost::Move> Proposer::propose(MoveKind kind, std::uint32_t piece,
                                              const State& state, RandomStream& random) {
  const bool legal =
      is_hard(kind) ? move_hard(kind, piece, state, random) : move_soft(kind, piece, state, random);
  return legal ? std::span(moves_) : std::span<cost::Move>();
}

// Along x, along y or along both, and of any size from a sliver of a cell to several cells.
Point Proposer::random_step(RandomStream& random) const {
  const std::uint32_t bits = random.next32();
  return step_within(problem_->grid, step_sizes_[bits % kStepSizes], 1 + (bits >> 8U) % 3, random);
}

Point Proposer::beside_a_neighbour(cost::BodyId body, const State& state,
                                   RandomStream& random) const {
  const cost::MoveModel& model = problem_->model;
  const std::span<const NetId> nets = model.nets_of(model.bodies[body]);
  if (nets.empty()) {
    const Size canvas = problem_->floor.canvas_um;
    return {random.uniform(0, canvas.width), random.uniform(0, canvas.height)};
  }
  const cost::Quad& head = model.nets[nets[random.below(nets.size())]].head;
  const std::uint32_t at = random.below(4);
  const bool own =
      head[at] >= model.bodies[body].first_terminal && head[at] < model.bodies[body].end_terminal;
  return state.position_um(own ? head[at == 0 ? 1 : 0] : head[at]) + random_step(random);
}

void Proposer::put_soft(std::uint32_t piece, Point centre_um, const State& state) {
  const cost::BodyId body = problem_->soft_body[piece];
  moves_.push_back(
      {body, {problem_->floor.soft[piece].clamped(centre_um), state.poses()[body].orientation}});
}

bool Proposer::move_soft(MoveKind kind, std::uint32_t piece, const State& state,
                         RandomStream& random) {
  const std::vector<cost::BodyId>& bodies = problem_->soft_body;

  const Point centre = state.poses()[bodies[piece]].centre_um;
  if (kind == MoveKind::kSoftStep) {
    put_soft(piece, centre + random_step(random), state);
  } else if (kind == MoveKind::kRouteShift) {
    put_soft(piece, in_next_cell(problem_->congestion_grid, centre, random), state);
  } else if (kind == MoveKind::kSoftJump) {
    put_soft(piece, beside_a_neighbour(bodies[piece], state, random), state);
  } else {
    const std::optional<std::uint32_t> other = soft_bins_.pick(centre, kSwapReach, random);
    if (!other || *other == piece) return false;
    put_soft(piece, state.poses()[bodies[*other]].centre_um, state);
    put_soft(*other, centre, state);
  }
  return true;
}

void Proposer::lift(std::uint32_t piece, const State& state) {
  const cost::BodyId body = problem_->hard_body[piece];
  boxes_.clear(piece);
  lifted_.push_back(piece);
  moves_.push_back({body, state.poses()[body]});
}

// Slides off whatever is in the way, a few times, so that macros come to abut and fall into holes.
bool Proposer::put_down(std::size_t lifted, Point centre_um) {
  const Piece& piece = problem_->floor.hard[lifted_[lifted]];
  for (int slide = 0; slide <= kSlides; ++slide) {
    centre_um = piece.clamped(centre_um);
    const Box box = piece.keepout_at(centre_um);
    if (const auto hit = boxes_.first_hit(box)) {
      centre_um = centre_um + way_out(box, boxes_[*hit]);
      continue;
    }
    boxes_.set(lifted_[lifted], box);
    moves_[lifted].pose.centre_um = centre_um;
    return true;
  }
  return false;
}

// Moves the lifted macro, and by the same step all that it runs into.
bool Proposer::shove(Point step, const State& state) {
  for (std::size_t i = 0; i < lifted_.size(); ++i) {
    const Piece& piece = problem_->floor.hard[lifted_[i]];
    const Point centre = moves_[i].pose.centre_um + step;
    if (piece.clamped(centre) != centre) return false;
    while (const auto hit = boxes_.first_hit(piece.keepout_at(centre))) {
      if (*hit >= problem_->hard_body.size() || lifted_.size() == kMostShoved) return false;
      lift(*hit, state);
    }
    moves_[i].pose.centre_um = centre;
  }
  return lifted_.size() > 1;
}

bool Proposer::swap_hard(std::uint32_t a, std::uint32_t b, const State& state) {
  if (a == b) return false;
  const std::vector<Piece>& pieces = problem_->floor.hard;
  if (pieces[a].keepout_um.area() < pieces[b].keepout_um.area()) std::swap(a, b);
  lift(a, state);
  lift(b, state);
  const Point first = moves_[0].pose.centre_um;
  return put_down(0, moves_[1].pose.centre_um) && put_down(1, first);
}

bool Proposer::move_hard(MoveKind kind, std::uint32_t piece, const State& state,
                         RandomStream& random) {
  const cost::BodyId body = problem_->hard_body[piece];
  const cost::Pose pose = state.poses()[body];
  switch (kind) {
    case MoveKind::kHardFlip:
      moves_.push_back({body, {pose.centre_um, flipped(pose.orientation, 1 + random.below(3))}});
      return problem_->floor.hard[piece].orientations.has(moves_[0].pose.orientation);
    case MoveKind::kHardSwapTwin: {
      const auto [first, count] = problem_->twins[piece];
      return swap_hard(piece, problem_->by_size[first + random.below(count)], state);
    }
    case MoveKind::kHardSwapNear:
      return swap_hard(piece, hard_bins_.pick(pose.centre_um, kSwapReach, random).value_or(piece),
                       state);
    case MoveKind::kHardShove: lift(piece, state); return shove(random_step(random), state);
    case MoveKind::kHardJump:
      lift(piece, state);
      return put_down(0, beside_a_neighbour(body, state, random));
    default: {
      Point centre = pose.centre_um + random_step(random);
      if (problem_->seek_grid_lines && random.chance(kSnapChance))
        centre = on_grid_line(problem_->congestion_grid, problem_->floor.hard[piece].keepout_um,
                              centre, random);
      lift(piece, state);
      return put_down(0, centre) && moves_[0].pose.centre_um != pose.centre_um;
    }
  }
}

}  // namespace wireloom::place
