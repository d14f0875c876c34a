#include <doctest/doctest.h>

#include "support/designs.h"
#include "support/shell.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

struct Chip : TempDir {
  Chip() { shell(*this, "netlist-gen --macros 12 -o n.pb.txt --plc-out n.plc"); }
};

TEST_CASE("place-macros reports the cost of the file that it wrote") {
  const Chip dir;
  const Outcome outcome = shell(dir,
                                "place-macros n.pb.txt n.plc --effort 0.5 --smooth 1 -o out.plc "
                                "--report r && plc-cost --check --json n.pb.txt out.plc");
  REQUIRE(outcome.status == 0);
  const Json report = Json::parse(dir.read("r"), {"r", 1});
  CHECK(report["figures"]["proxy_cost"] == Json::parse(outcome.out, {"out", 1})["proxy_cost"]);
  CHECK(report["settings"]["effort"] == Json(0.5));
  CHECK(report["inputs"].items().size() == 2);
}

TEST_CASE("place-macros gives the same bytes on any number of threads") {
  const Chip dir;
  const auto placed = [&](const std::string& flags) {
    return shell(dir, "place-macros n.pb.txt n.plc --effort 0.5 " + flags).out;
  };
  const std::string one = placed("--threads 1");
  CHECK(contains(one, "# Columns : "));
  CHECK(placed("--threads 3") == one);
  CHECK(placed("--threads 1 --seed 2") != one);
}

TEST_CASE("the chip tools chain through pipes") {
  const Chip dir;
  CHECK(
      shell(dir, "netlist-gen --macros 4 | place-macros --effort 0.2 | plc-cost --check").status ==
      0);
  CHECK(shell(dir, "place-macros n.pb.txt --effort 0.2 | plc-cost --check n.pb.txt -").status == 0);
  CHECK(
      shell(dir, "place-macros n.pb.txt --effort 0.2 --with-netlist | plc-view | xmllint --noout -")
          .status == 0);
  const Outcome closed = shell(dir, "netlist-gen --macros 64 | head -1");
  CHECK(closed.status == 141);
  CHECK(closed.err.empty());
}

TEST_CASE("an interrupted search writes a legal placement and does not pass for finished") {
  const Chip dir;
  // Bit 14 of SigCgt says that the handler for SIGTERM is in place.
  const Outcome outcome =
      shell(dir, R"sh(place-macros n.pb.txt n.plc --effort 100000 -o out.plc & pid=$!
      until [ "$(cat /proc/$pid/comm)" = place-macros ] &&
            (( 0x$(awk '/SigCgt/ {print $2}' /proc/$pid/status) & 1 << 14 )); do sleep 0.02; done
      kill $pid; wait $pid)sh");
  CHECK(outcome.status == 143);
  CHECK(shell(dir, "plc-cost --check n.pb.txt out.plc").status == 0);
}

TEST_CASE("a failed search leaves the old output alone") {
  const Chip dir;
  dir.write("out.plc", "old");
  CHECK(shell(dir, "place-macros n.pb.txt --canvas 150,150 -o out.plc").status == 1);
  CHECK(shell(dir, "ulimit -f 1; place-macros n.pb.txt --effort 0 -o out.plc").status == 3);
  CHECK(dir.read("out.plc") == "old");
  CHECK(shell(dir, "ls -A").out == "n.pb.txt\nn.plc\nout.plc\n");
}

TEST_CASE("plc-view keeps names as text and draws where the placement says") {
  const TempDir dir;
  dir.write("n", "# FP bbox: {0 0} {100 50}\n" +
                     node_text("<script>&\\001\\377",
                               {"type=macro", "width=10", "height=20", "x=5", "y=10"}));
  const Outcome outcome =
      shell(dir, "plc-view n --heat density --title '</text>' -o a.svg && xmllint --noout a.svg");
  CHECK(outcome.status == 0);
  const std::string svg = dir.read("a.svg");
  CHECK(contains(
      svg,
      R"(x="20.00" y="288.00" width="80.00" height="160.00"><title>&lt;script&gt;&amp;\x01\xff)"));
  CHECK(contains(svg, "<title>density 1.000</title>"));
  CHECK_FALSE(contains(svg, "<script"));
}

}  // namespace
}  // namespace wireloom::testing
