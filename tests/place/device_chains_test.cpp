#include "wireloom/place/macros/gpu/device_chains.h"

#include <doctest/doctest.h>

#include "support/designs.h"
#include "support/devices.h"
#include "wireloom/cost/legality.h"
#include "wireloom/generate/generate.h"
#include "wireloom/place/macros/legalise.h"
#include "wireloom/place/macros/place_macros.h"

namespace wireloom::testing {
namespace {

place::Problem problem_of(Design& design) {
  place::Floor floor = place::legalise_macros(design);
  return {cost::MoveModel(design.netlist, design.placement, design.settings, {}), std::move(floor)};
}

bool legal(const Design& design) {
  return cost::check_legality(design.netlist, design.placement, design.settings, 0).legal();
}

TEST_CASE("many placements get the processor's smoothed costs on the device") {
  const auto device = test_device();
  const cost::Rounding rounding{0.1, 0.05};
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Design design = random_design(seed);
    place::Problem problem = problem_of(design);
    if (seed % 4 == 0) problem.model.density_limit = 0.4;
    RandomStream random(seed);
    std::vector<place::Poses> all(3, problem.model.poses_in(design.placement));
    place::DeviceChains chains(problem, *device, all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (cost::Pose& pose : all[i]) pose.centre_um = random_point(design.settings, random);
      chains.set(i, all[i], i);
    }
    const std::vector<double> found = chains.smoothed_costs(rounding);
    for (std::size_t i = 0; i < all.size(); ++i) {
      cost::IncrementalEvaluator expected(problem.model, all[i], rounding);
      CHECK(found[i] == doctest::Approx(expected.smoothed_cost()).epsilon(1e-6));
    }
  }
}

TEST_CASE("hot chains stay legal, repeat and follow only their own keys on the device") {
  const auto device = test_device();
  generate::Options chip;
  chip.macros = 12;
  Design design = generate::generate(chip);
  const place::Problem problem = problem_of(design);
  const place::Poses start = problem.model.poses_in(design.placement);
  const auto shaken = [&](const std::vector<std::uint64_t>& keys, std::size_t wanted) {
    place::DeviceChains chains(problem, *device, keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) chains.set(i, start, keys[i]);
    chains.cool({0, 0, {1, 0}}, {2000}, Monitor::silent());
    problem.model.store(chains.poses(wanted), design.placement);
    CHECK(legal(design));
    return design.placement.centre_um;
  };
  const std::vector<Point> alone = shaken({7}, 0);
  CHECK(shaken({8, 7}, 1) == alone);
  CHECK(shaken({8}, 0) != alone);
}

TEST_CASE("a search ends legal and near the processor's cost on the device") {
  const auto device = test_device();
  for (int seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    place::MacroOptions options;
    options.effort = 0.3;
    options.chains = 1;
    Design expected = random_design(seed);
    Design found = expected;
    const double cost = place::place_macros(expected, options).cost.proxy();
    options.device = device.get();
    const place::MacroResult result = place::place_macros(found, options);
    CHECK(legal(found));
    CHECK(result.cost.proxy() < 1.1 * cost);
    CHECK(result.cost.proxy() < result.curve.front().cost);
  }
}

}  // namespace
}  // namespace wireloom::testing
