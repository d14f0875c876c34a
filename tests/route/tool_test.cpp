#include <doctest/doctest.h>

#include "support/routing_designs.h"
#include "support/shell.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

struct MeshFolder : TempDir {
  MeshFolder() {
    write_routing_design(*this, 4000);
    write("tight.tcl", "set_routing_layers -signal m2-m3\nset_macro_extension 6\n");
  }

  [[nodiscard]] Outcome route(const std::string& more) const {
    return shell(*this, "chip-route mesh.lef " + more);
  }
};

TEST_CASE("chip-route's table and JSON agree, from a file or a pipe") {
  const MeshFolder dir;
  const Outcome table = dir.route("mesh.def");
  CHECK(table.status == 0);
  CHECK(contains(table.err, "it routes"));
  const Json json = Json::parse(dir.route("- --json < <(gzip <mesh.def)").out, {"json"});
  CHECK(json["overflow"] == Json(0));
  CHECK(json["wirelength_um"].number() > 0);
  REQUIRE(json["layers"].list().size() == 4);
  CHECK(table.out.starts_with(fmt::format(
      "layer\tdirection\tcapacity\tdemand\toverflow\tworst_overflow\nm2\tvertical\t{}\t{}\t0\t0\n",
      json["layers"].list()[0]["capacity"].dump(), json["layers"].list()[0]["demand"].dump())));
  CHECK(table.out.ends_with(
      fmt::format("total\tboth\t{}\t{}\t0\t0\n", json["capacity"].dump(), json["demand"].dump())));
  CHECK(dir.route("<(grep -v ^TRACKS mesh.def)").out == table.out);
  CHECK(dir.route(R"(<(sed '5,$s/ /\xC2\xA0/g' mesh.def))").out == table.out);
}

TEST_CASE("chip-route fails on overflow, says where and why, and still writes its files") {
  const MeshFolder dir;
  const Outcome one = dir.route("mesh.def tight.tcl --json --guides-out one --threads 1 --junit x");
  CHECK(one.status == 1);
  CHECK(contains(one.err, "it does not route"));
  CHECK(contains(one.err, "beside 'ram"));
  CHECK(contains(dir.read("x"), "<failure"));
  const Json json = Json::parse(one.out, {"json"});
  REQUIRE_FALSE(json["hot_spots"].list().empty());
  CHECK(json["hot_spots"].list()[0]["box_um"].list().size() == 4);
  CHECK(json["hot_spots"].list()[0]["nets"].list().size() == 20);
  CHECK(dir.route("mesh.def tight.tcl --json --guides-out many --threads 4").out == one.out);
  CHECK(dir.read("many") == dir.read("one"));
  const Json longer = Json::parse(dir.route("mesh.def tight.tcl --json --effort 5").out, {"json"});
  CHECK(longer["rounds"].number() > json["rounds"].number());
}

TEST_CASE(
    "a design large enough for every stage to share its work has the same guides on any threads") {
  const TempDir dir;
  write_routing_design(dir, 40'000);
  const Outcome outcome = shell(dir, R"(
      for n in 1 3; do chip-route mesh.lef mesh.def --threads $n --guides-out $n.guide || exit; done
      cmp 1.guide 3.guide)");
  CHECK(outcome.status == 0);
}

TEST_CASE("chip-route names what keeps it from routing") {
  const MeshFolder dir;
  dir.write("typo.tcl", "\nset_routing_layers -signal m2-m9\n");
  dir.write("one.tcl", "set_routing_layers -signal m2-m2\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"mesh.lef <(sed '/^- c7 /s/+ PLACED.*;/;/' mesh.def)", "1 instance unplaced: 'c7'"},
      {"mesh.lef <(sed '/^- clk + NET/s/+ PLACED.*;/;/' mesh.def)", "1 port unplaced: 'clk'"},
      {"mesh.lef <(sed '/^- c7 /s/( [0-9]* /( -9000 /' mesh.def)",
       "outside the die, (0 0) (119 118) um: 'c7/"},
      {"mesh.lef <(sed '/^- clk + NET/s/PLACED ( 0/PLACED ( 200000/' mesh.def)",
       "1 pin outside the die"},
      {"mesh.lef <(sed '/^TRACKS/s/m5/M5/' mesh.def)", "layer 'M5' of TRACKS"},
      {"mesh.lef <(sed 's/ m4 800/ M4 800/' mesh.def)", "layer 'M4' of a supply net"},
      {"mesh.lef <(sed '/^- clk + NET/s/m5/M5/' mesh.def)", "layer 'M5' of PINS"},
      {"mesh.lef <(sed 's/^NETS/BLOCKAGES 1 ; - LAYER m7 RECT ( 0 0 ) ( 9 9 ) ; END BLOCKAGES &/' "
       "mesh.def)",
       "layer 'm7' of BLOCKAGES"},
      {"mesh.lef mesh.def --guides-out -", "name a file for the table"},
      {"<(sed s/ROUTING/MASTERSLICE/ mesh.lef) mesh.def", "no LEF defines a routing layer"},
      {"<(sed 's/PITCH 0.2 ;//' mesh.lef) <(grep -v ^TRACKS mesh.def) tight.tcl",
       "layer 'm2' has no TRACKS"},
      {"mesh.lef mesh.def typo.tcl",
       "typo.tcl:2: set_routing_layers: no LEF defines the layer 'm9'"},
      {"mesh.lef mesh.def one.tcl", "from 'm2' to 'm2' is horizontal"},
      {"mesh.lef mesh.def --depth l --guides-out g", "--guides-out needs --depth full"},
      {"mesh.lef mesh.def --tolerance 1", "--tolerance needs --baseline"},
      {R"(mesh.lef mesh.def --baseline "$TESTDATA"/baseline-v1.json)", "with chip-route --json"},
      {"mesh.lef mesh.def --baseline /dev/null", "the baseline is empty"},
  };
  for (const auto& c : cases) {
    const Outcome outcome = shell(dir, "chip-route " + c.first);
    CAPTURE(outcome.err);
    CHECK(outcome.status == 2);
    CHECK(outcome.out == "");
    CHECK(contains(outcome.err, c.second));
  }
}

TEST_CASE("chip-route warns of obstructions and wide wires that it does not count") {
  const MeshFolder dir;
  CHECK_FALSE(contains(dir.route("mesh.def").err, "warning"));
  const Outcome outcome =
      shell(dir, "chip-route <(sed 's/m3 ; RECT 0.2/M3 ; RECT 0.2/' mesh.lef) mesh.def");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.err, "take no tracks: 'M3'"));
  CHECK(contains(dir.route("<(sed '/^- clk ( /s/;/+ NONDEFAULTRULE wide ;/' mesh.def)").err,
                 "1 net with a NONDEFAULTRULE"));
}

TEST_CASE("a baseline gates the wirelength and the overflow, and only of like runs") {
  const MeshFolder dir;
  dir.write("half.tcl", "set_global_routing_layer_adjustment * 0.5\n");
  const Outcome made = shell(dir, R"(
      sed '/^- c7 /s/( [0-9]* [0-9]* )/( 100000 100000 )/' mesh.def >moved.def
      sed '/^- clk ( /d' mesh.def >fewer.def
      sed 's/^NETS/BLOCKAGES 1 ; - LAYER m3 RECT ( 0 0 ) ( 20000 20000 ) ; END BLOCKAGES\n&/' mesh.def >blocked.def
      chip-route mesh.lef mesh.def half.tcl --depth l --json -o l.json
      chip-route mesh.lef mesh.def --json -o full.json)");
  REQUIRE(made.status == 0);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"mesh.def --baseline full.json", ""},
      {R"(mesh.def --baseline <(sed 's/"pins":[0-9]*/&.0/' full.json))", ""},
      {"moved.def --baseline full.json", "the wirelength rose"},
      {"moved.def --baseline full.json --tolerance 2%", ""},
      {"moved.def --baseline full.json --tolerance 2", "the tolerance is 2 um"},
      {"fewer.def --baseline full.json", "'nets' is"},
      {"mesh.def --depth rudy --baseline full.json", "'depth' is"},
      {"mesh.def half.tcl --depth l --baseline l.json", ""},
      {"mesh.def --depth l --baseline l.json", "but was m2 0.5"},
      {"blocked.def half.tcl --depth l --baseline l.json", "the overflow rose"},
  };
  for (const auto& c : cases) {
    const Outcome outcome = dir.route(c.first);
    CAPTURE(c.first);
    CAPTURE(outcome.err);
    CHECK(outcome.status == (c.second.empty() ? 0 : 1));
    CHECK(contains(outcome.err, c.second));
  }
}

TEST_CASE("stored figures of chip-route open as a baseline, and a later version is refused") {
  const TempDir dir;
  const std::string route =
      R"(sed '/^- out.1. + NET/s/;/+ PLACED ( 60000 100 ) N ;/' "$TESTDATA"/flow/chip.def |)"
      R"( chip-route "$TESTDATA"/flow/*.lef - --tolerance 10% --baseline )";
  CHECK(shell(dir, route + R"("$TESTDATA"/route-v1.json)").status == 0);
  CHECK(contains(
      shell(dir, route + R"(<(sed 's/version":1/version":2/' "$TESTDATA"/route-v1.json))").err,
      "later version"));
}

}  // namespace
}  // namespace wireloom::testing
