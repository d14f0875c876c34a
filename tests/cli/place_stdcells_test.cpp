#include <doctest/doctest.h>

#include "support/shell.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

// A generated design, flat and grouped.
struct Designs : TempDir {
  Designs() {
    run("netlist-gen --flat --cells 1500 --macros 4 -o flat.pb.txt --plc-out flat.plc && "
        "netlist-group flat.pb.txt flat.plc -k 20 -o g.pb.txt --plc-out g.plc --map-out map");
  }

  Outcome run(const std::string& command) const {  // NOLINT(modernize-use-nodiscard)
    Outcome outcome = shell(*this, command);
    CAPTURE(command);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
  }

  [[nodiscard]] double figure(const std::string& report, const std::string& key) const {
    return *Json::parse(read(report), {report})["figures"][key].number();
  }
};

TEST_CASE("place-stdcells works in a pipe with either method, and reports plc-cost's wirelength") {
  const Designs dir;
  for (const std::string method : {"fd", "electrostatic"}) {
    const Outcome scored = dir.run("cat g.pb.txt g.plc | place-stdcells --report r.json --method " +
                                   method + " | plc-cost --json");
    CHECK(*Json::parse(scored.out, {})["wirelength"].number() ==
          doctest::Approx(dir.figure("r.json", "hpwl")));
  }
}

TEST_CASE("cells carried back to their clusters have the clusters' wirelength") {
  const Designs dir;
  dir.run(
      "netlist-group flat.pb.txt flat.plc -k 20 --max-fanout 9999 -o g.pb.txt --plc-out g.plc "
      "--map-out map && place-stdcells g.pb.txt g.plc --move-macros -o p.plc --report g.json && "
      "place-stdcells flat.pb.txt flat.plc --grouped g.pb.txt --grouped-plc p.plc --map map "
      "--method none --report flat.json");
  CHECK(dir.figure("flat.json", "hpwl") == doctest::Approx(dir.figure("g.json", "hpwl")));
}

TEST_CASE("place-stdcells says what is wrong with a request") {
  const Designs dir;
  dir.write("other.floorplan", "wireloom-floorplan 1\ncanvas 1 1\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--steps 10", "--steps needs --method fd"},
      {"--method fd --steps 10", "one value for each phase"},
      {"--map map", "both --grouped and --map"},
      {"--grouped g.pb.txt --grouped-plc g.plc --map g.plc", "g.plc:1: this is not a cluster map"},
      {"--floorplan other.floorplan", "other.floorplan: the floorplan is for a canvas of"}};
  for (const auto& [flags, message] : cases) {
    const Outcome run = shell(dir, "place-stdcells flat.pb.txt flat.plc -o out.plc " + flags);
    CAPTURE(run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, message));
    CHECK_FALSE(dir.has("out.plc"));
  }
}

}  // namespace
}  // namespace wireloom::testing
