#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "flow/random_chip.h"
#include "support/files.h"
#include "wireloom/base/random.h"
#include "wireloom/chip/check.h"
#include "wireloom/flow/place_chip.h"

namespace wireloom::testing {
namespace {

RandomChip::Placement placed(const RandomChip& chip, const TempDir& dir, std::uint64_t seed) {
  dir.write("a.lef", chip.lef());
  dir.write("a.def", chip.def());
  flow::PlaceChipOptions options;
  options.read.paths = {dir.path("a.lef"), dir.path("a.def")};
  options.output = dir.path("out.def");
  options.placer.effort = 0.2;
  options.placer.cell_effort = 0.1;
  options.placer.clusters = 100;
  options.placer.seed = seed;
  Json figures;
  flow::place_chip(options, figures);
  return RandomChip::placement_in(dir.read("out.def"));
}

TEST_CASE("random floorplans with every rule at once are placed legally") {
  const char* wanted = std::getenv("WIRELOOM_CHIP_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  for (std::uint64_t seed = 1; seed <= (wanted != nullptr ? std::stoull(wanted) : 12); ++seed) {
    CAPTURE(seed);
    const RandomChip chip(seed, seed % 2 == 0 ? 0.9 : 0.5);
    const TempDir dir;
    CHECK_NOTHROW(
        CHECK(fmt::to_string(fmt::join(chip.faults(placed(chip, dir, seed)), " ")) == ""));
  }
}

TEST_CASE("the legality check agrees with a slow one when an instance is moved") {
  std::set<std::string> seen;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const RandomChip chip(seed, 0.15);
    const TempDir dir;
    const RandomChip::Placement legal = placed(chip, dir, seed);
    RandomStream random(seed);
    for (int trial = 0; trial < 150; ++trial) {
      // The first few are fixed, and the next are the macros.
      const std::uint32_t index = 4 + random.below(trial % 3 == 0 ? 6 : chip.instances.size() - 4);
      RandomChip::Placement moved = legal;
      RandomChip::Pose& pose = moved[fmt::format("u{}", index)];
      const auto steps = [&](int most) {
        return static_cast<int>(random.below(2 * most + 1)) - most;
      };
      const int reach = random.chance(0.5) ? 1 : 20;
      pose.x +=
          steps(2 * reach * reach / 3 + 2) * RandomChip::kSite + (random.chance(0.05) ? 50 : 0);
      pose.y += steps(reach - 1) * RandomChip::kRow + (random.chance(0.05) ? 200 : 0);
      if (random.chance(0.2)) pose.orientation = std::array{"N", "FN", "FS", "S"}[random.below(4)];
      dir.write("a.def", chip.def(moved));
      flow::ReadOptions read;
      read.paths = {dir.path("a.lef"), dir.path("a.def")};
      const chip::Chip read_back = *flow::read_chip(read).chip;
      const std::vector<std::string> expected = chip.faults(moved);
      const std::vector<chip::Violation> found = check(read_back, read_back.poses);
      CAPTURE(fmt::format("seed {}, trial {}: u{} breaks {}; found {}", seed, trial, index,
                          fmt::join(expected, " "), fmt::join(describe(found), "\n")));
      CHECK(found.empty() == expected.empty());
      if (expected.size() != 1) continue;
      CHECK(std::ranges::any_of(
          found, [&](const auto& one) { return rule_name(one.rule) == expected[0]; }));
      seen.insert(expected[0]);
    }
  }
  CHECK_MESSAGE(seen.size() >= 10, fmt::to_string(fmt::join(seen, " ")));
}

}  // namespace
}  // namespace wireloom::testing
