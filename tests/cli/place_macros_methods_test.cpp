#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>

#include "support/shell.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

TEST_CASE("each method gives its own legal placement, and a curve that plc-view takes") {
  const TempDir dir;
  REQUIRE(shell(dir, "netlist-gen --macros 16 -o n").status == 0);
  std::set<std::string> placements;
  for (const std::string method : {"search", "anneal", "descent"}) {
    const Outcome run =
        shell(dir, fmt::format("place-macros n --method {} --effort 0.3 --chains 1 --report r -o p "
                               "&& plc-cost --check n p && plc-view n p --curve r -o p.html",
                               method));
    CAPTURE(run.err);
    CHECK(run.status == 0);
    placements.insert(dir.read("p"));
    const Json report = Json::parse(dir.read("r"), {"r", 1});
    CHECK(report["settings"]["method"] == method);
    if (method == "search") continue;
    CHECK(*report["figures"]["curve"].items().back()["proxy_cost"].number() ==
          doctest::Approx(*report["figures"]["proxy_cost"].number()));
  }
  CHECK(placements.size() == 3);
}

TEST_CASE("a baseline refuses what only the search can do") {
  const TempDir dir;
  REQUIRE(shell(dir, "netlist-gen --macros 16 -o n").status == 0);
  for (const char* flags : {"--method anneal --halo 1", "--method descent --checkpoint c"}) {
    const Outcome run = shell(dir, fmt::format("place-macros n {} -o p", flags));
    CHECK(run.status == 2);
    CHECK(contains(run.err, "only --method search"));
    CHECK_FALSE(dir.has("p"));
  }
}

}  // namespace
}  // namespace wireloom::testing
