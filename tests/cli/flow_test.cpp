#include <doctest/doctest.h>

#include "support/shell.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

// Runs the flow's rule for `target`, and checks that file with `design`, the other files that this
// takes. The wirelength found must be the one in the run's report.
void check_flow(const std::string& setup, const std::string& target, const std::string& design) {
  const TempDir dir;
  dir.write("Makefile",
            "NETLIST_GROUP_FLAGS = -k 20\n"
            "PLACE_MACROS_FLAGS = --effort 0.2\n"
            "PLACE_STDCELLS_FLAGS = --effort=0.3 --no-flip --density 0.7\n"
            "LEFS = $(wildcard *.lef)\n"
            "include $(SOURCE)/Makefile.wrappers\n");
  const std::string make = R"(make WIRELOOM_BIN="$BUILD/bin/" )";
  const Outcome run = shell(dir, setup + " && " + make + target + " && " + make + "-q " + target +
                                     " && chip-check --report back.json " + design + " " + target);
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  const Json report = Json::parse(dir.read(target + ".report"), {});
  CHECK(*Json::parse(dir.read("back.json"), {})["figures"]["hpwl_um"].number() ==
        doctest::Approx(*report["figures"]["hpwl_um"].number()));
  for (const auto& [setting, value] : {std::pair<std::string, Json>("effort", 0.2),
                                       {"cell_effort", 0.3},
                                       {"density", 0.7},
                                       {"no_flip", false},
                                       {"no_cell_flip", true}})
    CHECK(report["settings"][setting] == value);
}

const std::string kGenerate = "netlist-gen --flat --cells 1500 --macros 4 | netlist-convert -o ";
const std::string kCopyLefs = R"(cp "$TESTDATA"/flow/*.lef . && )";

TEST_CASE("one rule takes a DEF through the flow and back") {
  check_flow(kCopyLefs + R"(sed 's/-6000 20000/-6000 20250/' "$TESTDATA"/flow/chip.def >chip.def)",
             "chip.placed.def", "*.lef");
  check_flow(kGenerate + "big.def && gzip big.def", "big.placed.def", "*.lef");
}

TEST_CASE("one rule takes Verilog through the flow to a DEF") {
  check_flow(kCopyLefs + R"(cp "$TESTDATA"/flow/{chip.v,floorplan.def} . && )" +
                 "export FLOORPLAN_DEF=floorplan.def",
             "chip.placed.def", "*.lef");
}

TEST_CASE("one rule takes a Bookshelf design through the flow and back") {
  check_flow(kGenerate + "shelf.aux", "shelf.placed.pl", "shelf.aux");
}

TEST_CASE("the separate tools take a design through a netlist and back") {
  const TempDir dir;
  const Outcome run = shell(dir, "set -e; " + kGenerate + R"(a.def
    netlist-convert a.lef a.def -o flat --plc-out flat.plc --floorplan-out plan --to netlist
    netlist-group flat flat.plc --floorplan plan -k 20 -o grouped --plc-out grouped.plc --map-out map
    place-macros grouped grouped.plc --floorplan plan --effort 0.2 -o macros.plc
    place-stdcells flat flat.plc --floorplan plan --grouped grouped --grouped-plc macros.plc --map map \
      --use-current-loc --effort 0.2 --report cells.json -o cells.plc
    netlist-convert a.lef a.def --netlist flat --plc cells.plc --with-cells --to def | chip-check a.lef - --json)");
  REQUIRE_MESSAGE(run.status == 0, run.err);
  CHECK(*Json::parse(run.out, {})["hpwl_um"].number() ==
        doctest::Approx(*Json::parse(dir.read("cells.json"), {})["figures"]["hpwl"].number())
            .epsilon(1e-4));
}

}  // namespace
}  // namespace wireloom::testing
