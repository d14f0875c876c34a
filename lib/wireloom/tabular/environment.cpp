#include "wireloom/tabular/environment.h"

#include <fmt/format.h>

#include <array>

#include "wireloom/base/text.h"

namespace wireloom::tabular {
namespace {

// `outcomes_of(state, action)` gives a vector in which equal outcomes may repeat.
template <typename Rules>
Environment tabulate(std::string name, Id states, Id actions, const Rules& outcomes_of) {
  Environment environment;
  environment.name = std::move(name);
  environment.states = Names::counting(states);
  environment.actions = Names::counting(actions);
  Model& model = environment.model;
  model.first_outcome = {0};
  for (Id state = 0; state <= states; ++state) model.pairs.first.push_back(state * actions);
  for (Id pair = 0; pair < states * actions; ++pair) {
    model.pairs.state.push_back(pair / actions);
    model.pairs.action.push_back(pair % actions);
    std::vector<Outcome> outcomes = outcomes_of(pair / actions, pair % actions);
    std::ranges::sort(outcomes, {}, &Outcome::next_state);
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (i > 0 && outcomes[i].next_state == outcomes[i - 1].next_state) {
        model.outcomes.back().probability += outcomes[i].probability;
      } else {
        model.outcomes.push_back(outcomes[i]);
      }
    }
    model.first_outcome.push_back(model.outcomes.size());
  }
  return environment;
}

// The map has S for the start, F for ice, H for a hole and G for the goal.
Environment frozen_lake(int side, std::string_view map, std::uint32_t step_limit) {
  const auto ends = [&](Id state) { return map[state] == 'H' || map[state] == 'G'; };
  const auto rules = [&](Id state, Id action) -> std::vector<Outcome> {
    if (ends(state)) return {{1, 0, state, true}};
    constexpr std::array<std::pair<int, int>, 4> kMoves = {{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};
    std::vector<Outcome> outcomes;
    for (const Id slip : {3, 0, 1}) {
      const auto [down, right] = kMoves[(action + slip) % 4];
      const Id next = std::clamp(static_cast<int>(state) / side + down, 0, side - 1) * side +
                      std::clamp(static_cast<int>(state) % side + right, 0, side - 1);
      outcomes.push_back({1.0 / 3, map[next] == 'G' ? 1.0 : 0.0, next, ends(next)});
    }
    return outcomes;
  };
  Environment lake = tabulate(fmt::format("frozenlake{0}x{0}", side), side * side, 4, rules);
  lake.starts = {{0, 1}};
  lake.step_limit = step_limit;
  lake.grid = {side, side, 1, {{}}, {"left", "down", "right", "up"}};
  for (Id state = 0; state < map.size(); ++state) {
    const char* mark = map[state] == 'S' ? "start" : map[state] == 'G' ? "goal" : "hole";
    lake.grid.panels[0].cells.push_back({state, map[state] == 'F' ? "" : mark});
  }
  return lake;
}

// Taxi's cells are numbered row by row on a map of 5 by 5.
constexpr std::array<Id, 4> kStops = {0, 4, 20, 23};
constexpr std::string_view kStopNames = "RGYB";
constexpr Id kAboard = 4;

bool has_wall_east(Id cell) {
  constexpr std::array<Id, 6> kWalls = {1, 6, 15, 17, 20, 22};
  return std::ranges::count(kWalls, cell) > 0;
}

Id taxi_state(Id cell, Id passenger, Id destination) {
  return (cell * 5 + passenger) * 4 + destination;
}

std::vector<Outcome> taxi_rules(Id state, Id action) {
  enum : Id { kSouth, kNorth, kEast, kWest, kPickUp, kDropOff };
  Id cell = state / 20;
  Id passenger = state / 4 % 5;
  const Id destination = state % 4;
  const Id stop = std::ranges::find(kStops, cell) - kStops.begin();
  const bool at_stop = stop < kStops.size();
  double reward = -1;
  if (action == kSouth && cell < 20) cell += 5;
  if (action == kNorth && cell >= 5) cell -= 5;
  if (action == kEast && cell % 5 < 4 && !has_wall_east(cell)) ++cell;
  if (action == kWest && cell % 5 > 0 && !has_wall_east(cell - 1)) --cell;
  if (action == kPickUp && at_stop && passenger == stop) {
    passenger = kAboard;
  } else if (action == kDropOff && at_stop && passenger == kAboard) {
    passenger = stop;
    if (stop == destination) reward = 20;
  } else if (action >= kPickUp) {
    reward = -10;
  }
  return {{1, reward, taxi_state(cell, passenger, destination), reward > 0}};
}

Grid::Panel taxi_panel(Id passenger, Id destination) {
  Grid::Panel panel;
  panel.title = passenger == kAboard ? fmt::format("aboard, to {}", kStopNames[destination])
                                     : fmt::format("waiting at {}, to {}", kStopNames[passenger],
                                                   kStopNames[destination]);
  for (Id cell = 0; cell < 25; ++cell) {
    panel.cells.push_back({taxi_state(cell, passenger, destination), "", has_wall_east(cell)});
  }
  for (Id stop = 0; stop < 4; ++stop) panel.cells[kStops[stop]].mark = kStopNames[stop];
  return panel;
}

Environment taxi() {
  Environment taxi = tabulate("taxi", 500, 6, taxi_rules);
  taxi.step_limit = 200;
  for (Id state = 0; state < 500; ++state) {
    const Id passenger = state / 4 % 5;
    if (passenger != kAboard && passenger != state % 4) taxi.starts.push_back({state, 1.0 / 300});
  }
  taxi.grid = {5, 5, 4, {}, {"south", "north", "east", "west", "pick", "drop"}};
  for (Id destination = 0; destination < 4; ++destination) {
    for (Id passenger = 0; passenger <= kAboard; ++passenger) {
      if (passenger != destination) taxi.grid.panels.push_back(taxi_panel(passenger, destination));
    }
  }
  return taxi;
}

std::size_t first_above(std::span<const double> sums, double u) {
  return std::upper_bound(sums.begin(), sums.end() - 1, u) - sums.begin();
}

}  // namespace

std::optional<Environment> built_in_environment(std::string_view name) {
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names,
                               [&](auto known) { return equals_ignoring_case(name, known); });
  };
  if (is({"frozenlake4x4", "frozenlake", "FrozenLake-v1"})) {
    return frozen_lake(4, "SFFFFHFHFFFHHFFG", 100);
  }
  if (is({"frozenlake8x8", "FrozenLake8x8-v1"})) {
    return frozen_lake(8, "SFFFFFFFFFFFFFFFFFFHFFFFFFFFFHFFFFFHFFFFFHHFFFHFFHFFHFHFFFFHFFFG", 200);
  }
  if (is({"taxi", "Taxi-v3"})) return taxi();
  return std::nullopt;
}

Chooser::Chooser(const Environment& environment) : environment_(environment) {
  double sum = 0;
  for (const Start& start : environment.starts) start_sums_.push_back(sum += start.probability);
  for (Id pair = 0; pair < environment.model.pairs.size(); ++pair) {
    sum = 0;
    for (const Outcome& outcome : environment.model.outcomes_of(pair)) {
      outcome_sums_.push_back(sum += outcome.probability);
    }
  }
}

Id Chooser::start(double u) const { return environment_.starts[first_above(start_sums_, u)].state; }

std::size_t Chooser::outcome(Id pair, double u) const {
  const std::vector<std::size_t>& first = environment_.model.first_outcome;
  return first[pair] + first_above({&outcome_sums_[first[pair]], first[pair + 1] - first[pair]}, u);
}

}  // namespace wireloom::tabular
