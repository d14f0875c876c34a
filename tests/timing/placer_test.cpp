// What a placer relies on: buffered slacks, the gradient, and runs that repeat.

#include <doctest/doctest.h>

#include "timing/support.h"
#include "wireloom/timing/gradient.h"

namespace wireloom::timing {
namespace {

struct Mesh {
  explicit Mesh(Mode mode, int cells = 900, double period_ns = 0.6)
      : inputs(inputs_of(testing::write_timing_design(dir, cells, period_ns))),
        graph(flow::timing_graph(inputs, mode)) {}

  // The loss of smooth TNS that the weights foretell.
  [[nodiscard]] double weighted_length(const std::vector<float>& weights, const Poses& at) const {
    const auto position = [&](ConnectionId id) {
      return *graph.wires.position(graph.chip.nets.connections[id], at);
    };
    double sum = 0;
    for (ConnectionId id = 0; id < weights.size(); ++id) {
      if (weights[id] > 0)
        sum +=
            weights[id] * chip::to_um(route::distance(position(id), position(graph.drivers[id])));
    }
    return sum;
  }

  [[nodiscard]] Poses stretched(int percent) const {
    Poses all = poses;
    for (chip::Pose& pose : all.instances)
      pose.corner = {pose.corner.x * percent / 100, pose.corner.y * percent / 100};
    return all;
  }

  // Each cell a micron to the left or right, wherever its weights pull it.
  [[nodiscard]] Poses pulled(const std::vector<float>& weights) const {
    std::vector<double> pulls(poses.instances.size());
    for (ConnectionId id = 0; id < weights.size(); ++id) {
      if (weights[id] == 0) continue;
      const InstanceId sink = graph.chip.nets.connections[id].instance;
      const InstanceId driver = graph.chip.nets.connections[graph.drivers[id]].instance;
      const double pull =
          weights[id] *
          std::clamp(chip::to_um(poses[driver].corner.x - poses[sink].corner.x), -1.0, 1.0);
      pulls[sink] += pull;
      pulls[driver] -= pull;
    }
    Poses all = poses;
    for (InstanceId id = 0; id < pulls.size(); ++id) {
      if (pulls[id] != 0) all[id].corner.x += pulls[id] > 0 ? chip::kMicron : -chip::kMicron;
    }
    return all;
  }

  testing::TempDir dir;
  flow::Inputs inputs;
  Graph graph;
  const Poses& poses = inputs.chip->poses;
};

// A flip-flop that drives others, all at one distance, through a chain of buffers.
void time_star(Mode mode, int sinks, int distance_um, int buffers,
               const std::function<void(const Timer&)>& look) {
  std::string verilog = "module star (input clk);\nDFF source (.CK(clk), .Q(n0));\n";
  for (int i = 0; i < buffers; ++i)
    verilog += fmt::format("BUF b{0} (.A(n{0}), .Z(n{1}));\n", i, i + 1);
  for (int i = 0; i < sinks; ++i)
    verilog += fmt::format("DFF s{} (.CK(clk), .D(n{}));\n", i, buffers);
  const testing::TempDir dir;
  std::vector<std::string> files = testing::write_timing_design(dir, 100, 0.01);
  dir.write("star.v", verilog + "endmodule\n");
  files[2] = dir.path("star.v");
  const flow::Inputs inputs = inputs_of(files);
  Poses poses = inputs.chip->poses;
  for (InstanceId id = 0; id < poses.instances.size(); ++id) {
    const bool is_source = inputs.chip->plain_name(id) == "source";
    poses[id] = {
        {is_source ? 0 : distance_um * chip::kMicron, 0}, Orientation::kN, chip::Status::kPlaced};
  }
  const Graph graph = flow::timing_graph(inputs, mode);
  Timer timer(graph);
  timer.run(poses);
  look(timer);
}

double star_slack_ns(Mode mode, int sinks, int distance_um, int buffers = 0) {
  double slack = 0;
  time_star(mode, sinks, distance_um, buffers,
            [&](const Timer& timer) { slack = timer.summary().wns_ns; });
  return slack;
}

TEST_CASE("buffers make long wires linear and large nets cheap, and old buffers do not count") {
  const auto cost = [](Mode mode, int sinks, int um) {
    return star_slack_ns(mode, 1, 0) - star_slack_ns(mode, sinks, um);
  };
  const auto buffered = std::bind_front(cost, Mode::kBuffered);
  CHECK(buffered(1, 3000) - buffered(1, 2000) ==
        doctest::Approx(buffered(1, 2000) - buffered(1, 1000)).epsilon(0.001));
  CHECK(buffered(1, 3000) > 0.3);
  CHECK(buffered(1, 3000) < cost(Mode::kAsBuilt, 1, 3000) / 2);
  CHECK(buffered(1600, 0) > buffered(100, 0));
  CHECK(buffered(1600, 0) < cost(Mode::kAsBuilt, 1600, 0) / 10);
  CHECK(std::abs(buffered(2, 10) - cost(Mode::kAsBuilt, 2, 10)) < 0.001);
  CHECK(star_slack_ns(Mode::kBuffered, 5, 100, 3) == star_slack_ns(Mode::kBuffered, 5, 100));
}

TEST_CASE("on a net of two pins the weight is the slope of the slack") {
  for (const Mode mode : {Mode::kAsBuilt, Mode::kBuffered}) {
    for (const int um : {20, 100, 1000}) {
      CAPTURE(um);
      double weight = 0;
      time_star(mode, 1, um, 0,
                [&](const Timer& timer) { weight = std::ranges::max(gradient(timer).weights); });
      const double slope = (star_slack_ns(mode, 1, um - 2) - star_slack_ns(mode, 1, um + 2)) / 4;
      CHECK(weight == doctest::Approx(slope).epsilon(0.07).scale(0));
    }
  }
}

TEST_CASE("the gradient foretells finite differences of the smooth TNS") {
  for (const Mode mode : {Mode::kAsBuilt, Mode::kBuffered}) {
    CAPTURE(static_cast<int>(mode));
    const Mesh mesh(mode, 2500);
    Timer timer(mesh.graph);
    REQUIRE(timer.run(mesh.poses).tns_ns < -1);
    const Gradient slope = gradient(timer);
    CHECK(slope.smooth_tns_ns <= timer.summary().tns_ns);
    CHECK(smooth_tns_ns(timer, {.endpoints = 0}) == doctest::Approx(timer.summary().tns_ns));
    // Where even the best endpoint falls short, each loses the whole of a further wanted slack.
    const auto short_of = [&](double ns) { return smooth_tns_ns(timer, {.wanted_slack_ns = ns}); };
    CHECK(short_of(100) - short_of(101) == doctest::Approx(timer.summary().endpoints));
    // The real gain, of that foretold.
    const auto share_gained = [&](const Poses& poses) {
      const double foretold = mesh.weighted_length(slope.weights, mesh.poses) -
                              mesh.weighted_length(slope.weights, poses);
      timer.run(poses);
      return (smooth_tns_ns(timer) - slope.smooth_tns_ns) / foretold;
    };
    CHECK(share_gained(mesh.stretched(95)) == doctest::Approx(1).epsilon(0.2).scale(0));
    CHECK(share_gained(mesh.stretched(105)) == doctest::Approx(1).epsilon(0.2).scale(0));
    // Pairs only stand in for a Steiner tree, whose sinks share their wires.
    CHECK(share_gained(mesh.pulled(slope.weights)) > (mode == Mode::kAsBuilt ? 0.65 : 0.35));
  }
}

TEST_CASE("a design that meets its clock still has weights") {
  const Mesh mesh(Mode::kBuffered, 900, 5);
  Timer timer(mesh.graph);
  CHECK(timer.run(mesh.poses).failing == 0);
  CHECK(mesh.weighted_length(gradient(timer).weights, mesh.poses) > 0.01);
}

TEST_CASE("a run depends neither on the threads nor on earlier runs") {
  for (const Mode mode : {Mode::kAsBuilt, Mode::kBuffered}) {
    const Mesh mesh(mode, 10'000);
    Timer fresh(mesh.graph);
    const Summary summary = fresh.run(mesh.poses);
    for (const int threads : {1, 2, 5}) {
      Timer used(mesh.graph, threads);
      CHECK(used.run(mesh.stretched(300)).tns_ns < summary.tns_ns);
      CHECK(used.run(mesh.stretched(0)).tns_ns > summary.tns_ns);
      CHECK(used.run(mesh.poses) == summary);
      CHECK(used.state().arrivals_ns == fresh.state().arrivals_ns);
      CHECK(gradient(used).weights == gradient(fresh).weights);
    }
  }
}

}  // namespace
}  // namespace wireloom::timing
