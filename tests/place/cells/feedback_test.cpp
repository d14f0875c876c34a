#include <doctest/doctest.h>

#include <utility>

#include "support/cell_designs.h"
#include "support/devices.h"
#include "wireloom/place/cells/global_placer.h"

namespace wireloom::place {
namespace {

constexpr NodeId kSide = 14;
constexpr NodeId kFirst = 3 * kSide + 3;  // Two cells that lie far apart in the mesh.
constexpr NodeId kSecond = 10 * kSide + 10;

CellProblem placed_with(const FeedbackSource& feedback, device::Device* device) {
  Design design = testing::mesh_design(kSide, 0);
  testing::unplace_cells(design);
  CellProblem problem =
      make_problem(design, pin_nets_of(design.netlist), moving_nodes(design, true));
  place_globally(problem, {.density = 0.9, .feedback = feedback, .device = device});
  return problem;
}

double distance(const CellProblem& problem, NodeId a, NodeId b) {
  const Point off = problem.centre_um[a] - problem.centre_um[b];
  return std::abs(off.x) + std::abs(off.y);
}

void check_feedback(device::Device* device) {
  const CellProblem plain = placed_with({}, device);

  const auto link = [](const CellProblem&, double) {
    PinNets nets;
    for (const NodeId node : {kFirst, kSecond}) nets.add_pin(node, {});
    nets.end_net(20);
    return Feedback{.added_nets = nets};
  };
  CHECK(distance(placed_with(link, device), kFirst, kSecond) <
        distance(plain, kFirst, kSecond) / 3);

  // The ports draw the corner cells apart.
  const auto weigh = [](const CellProblem& problem, double) {
    std::vector<double> weights(problem.nets.net_count(), 1);
    for (NetId net = 0; net < weights.size(); ++net) {
      const auto pins = std::span(problem.nets.node)
                            .subspan(problem.nets.start[net],
                                     problem.nets.start[net + 1] - problem.nets.start[net]);
      if (std::ranges::count(pins, problem.anchor()) > 0) weights[net] = 30;
    }
    return Feedback{.net_weights = weights};
  };
  constexpr NodeId kLast = kSide * kSide - 1;
  CHECK(distance(placed_with(weigh, device), 0, kLast) > 1.1 * distance(plain, 0, kLast));

  bool has_inflated = false;
  const auto inflate = [&](const CellProblem& problem, double) {
    return Feedback{.inflation = std::vector<float>(
                        std::exchange(has_inflated, true) ? 0 : problem.object_count(), 2)};
  };
  CHECK(distance(placed_with(inflate, device), kFirst, kSecond) >
        1.15 * distance(plain, kFirst, kSecond));
}

TEST_CASE("the global placer heeds added nets, net weights and inflation") {
  check_feedback(nullptr);
}

TEST_CASE("the global placer heeds its feedback on the device") {
  check_feedback(testing::test_device().get());
}

}  // namespace
}  // namespace wireloom::place
