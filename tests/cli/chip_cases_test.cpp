// Small real designs, each with one rule or oddity that a placer can get wrong.

#include <doctest/doctest.h>

#include <sstream>

#include "formats/chip_support.h"
#include "support/shell.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

// A copy of one folder of testdata/chips. `convert X` makes a netlist of X.def.
struct ChipCase : TempDir {
  explicit ChipCase(const std::string& name) {
    write("Makefile",
          "LEFS = parts.lef\nPLACE_CHIP_FLAGS = --effort 0.3\n-include flags.mk\ninclude "
          "$(SOURCE)/Makefile.wrappers\n");
    REQUIRE(
        shell(*this, R"(cp "$TESTDATA"/chips/parts.lef . && cp "$TESTDATA"/chips/)" + name + "/* .")
            .status == 0);
  }

  [[nodiscard]] Outcome attempt(const std::string& command) const {
    return shell(
        *this,
        R"(flow() { make -s WIRELOOM_BIN="$BUILD/bin/" chip.placed.def && cat chip.placed.def; }
      convert() { netlist-convert parts.lef $1.def -o $1.pb.txt --plc-out $1.plc --floorplan-out $1.floorplan; }
      )" + command);
  }

  [[nodiscard]] std::string output(const std::string& command) const {
    const Outcome outcome = attempt(command);
    REQUIRE_MESSAGE(outcome.status == 0, command, ": ", outcome.err);
    return outcome.out;
  }

  [[nodiscard]] chip::Chip chip(const std::string& command) const {
    chip::Chip chip;
    formats::read_lef(InputFile(path("parts.lef")), chip.library);
    formats::read_def(InputFile::from_text("out.def", output(command)), chip);
    return chip;
  }
};

// The line of a DEF's section that starts with this name.
std::string entry(const std::string& def, const std::string& section, const std::string& name) {
  const std::size_t start = def.find("- " + name + " ", def.find("\n" + section + " "));
  return start == std::string::npos ? "" : def.substr(start, def.find(';', start) - start);
}

TEST_CASE("the Make flow places each of the small chips legally") {
  for (const std::string name :
       {"cell-fence",     "foreign-fence", "cell-halo",    "fixed-cell",    "notched-core",
        "tall-rails",     "tall-rows",     "fillers",      "soft-blockage", "partial-blockage",
        "tied-blockage",  "cell-symmetry", "own-rules",    "stale-nets",    "made-up-pins",
        "fence-of-boxes", "abutting",      "quarter-turn", "resized-cell",  "stale-routes",
        "turned-cell",    "edge-spacing",  "one-site-gap", "cover-macro",   "unplaced-pad",
        "hybrid-rows",    "made-up-core",  "narrow-strip", "bent-macro",    "tall-and-full",
        "one-sided-halo"}) {
    CAPTURE(name);
    const ChipCase one(name);
    CHECK(Json::parse(
              one.output("flow | chip-check parts.lef - $(ls *.floorplan 2>/dev/null) --json"),
              {})["violations"] == Json(0));
  }
}

TEST_CASE("the placed DEF follows the Verilog, and holds nothing that is out of date") {
  CHECK(nets_text(ChipCase("stale-nets").chip("flow")) ==
        "added.A g0.Y; added.Y g1.A; g0.A in; g1.Y out");
  const ChipCase resized("resized-cell");
  const chip::Chip chip = resized.chip("flow");
  for (chip::InstanceId id = 0; id < chip.instance_count(); ++id)
    CHECK(contains(resized.read("chip.v"),
                   fmt::format("{} {}(", chip.library.master_name(chip.masters[id]),
                               chip.instance_names[id])));
  CHECK_FALSE(contains(ChipCase("stale-routes").output("flow"), "ROUTED"));
  CHECK_FALSE(contains(ChipCase("fillers").output("flow"), "FILL"));
  const ChipCase cover("cover-macro");
  CHECK(entry(cover.output("flow"), "COMPONENTS", "ram") ==
        entry(cover.read("chip.def"), "COMPONENTS", "ram"));

  const chip::Chip tied = ChipCase("tied-blockage").chip("flow");
  const chip::InstanceId ram = tied.instance_names.find("ram").value();
  CHECK(tied.blockages.at(0).rect == tied.rect(ram, tied.poses[ram]).grown(4 * chip::kMicron));
}

TEST_CASE("Verilog's parameters, rising ranges, constants and supplies reach the DEF") {
  const std::string convert = "netlist-convert parts.lef chip.v --core-size 80,60 --to def";
  for (const std::string name : {"rising-stub", "parameter-range"}) {
    const ChipCase one(name);
    const std::string def = one.output(convert);
    std::istringstream pairs(one.read("pairs.txt"));
    for (std::string port, macro, pin; pairs >> port >> macro >> pin;)
      CHECK(contains(entry(def, "NETS", port), fmt::format("( {} {} )", macro, pin)));
  }
  const ChipCase constants("constant-inputs");
  const std::string def = constants.output(convert);
  std::istringstream ties(constants.read("ties.txt"));
  for (std::string instance, pin, level; ties >> instance >> pin >> level;) {
    const std::size_t at = def.find(fmt::format("( {} {} )", instance, pin));
    REQUIRE(at != std::string::npos);
    CHECK(contains(def.substr(at, def.find(';', at) - at),
                   level == "1" ? "USE POWER" : "USE GROUND"));
  }
  const std::string powered = ChipCase("supply-ports").output(convert);
  CHECK(contains(entry(powered, "PINS", "VDD"), "USE POWER"));
  CHECK(contains(entry(powered, "PINS", "VSS"), "USE GROUND"));
}

TEST_CASE("what would give a wrong chip, or passes a wrong one, is refused by name") {
  struct Refusal {
    std::string name;
    std::string command;
    int status;
    std::string cause;
  };
  const std::string back = "netlist-convert parts.lef good.def --with-cells -o out.def --netlist ";
  for (const Refusal& c : std::vector<Refusal>{
           {"forgotten-lef", "place-chip parts.lef chip.v", 2, "the black box 'RAM'"},
           {"stdcells-fence",
            "convert chip; place-stdcells chip.pb.txt chip.plc --floorplan chip.floorplan", 1,
            "outside its fence"},
           {"check-cells", "convert bad; plc-cost --check bad.pb.txt bad.plc", 1,
            "off the canvas: 1 standard cell"},
           {"check-cells", "convert good; plc-cost --check good.pb.txt good.plc", 0, ""},
           {"write-cells", "convert bad; " + back + "bad.pb.txt --plc bad.plc", 1,
            "overlaps macro 'ram'"},
           {"write-cells", "convert good; " + back + "good.pb.txt --plc good.plc", 0, ""},
           {"gate-overlap",
            "convert good; convert bad; plc-cost --json good.pb.txt good.plc -o base.json; "
            "plc-cost --baseline base.json good.pb.txt bad.plc",
            1, "'overlap_area' rose"},
           {"unturned-script", "convert chip; netlist-convert chip.pb.txt chip.plc --to openroad",
            2, "turned by a quarter"},
           {"abutting", "place-chip parts.lef chip.def --channel 1", 1,
            "they would fit without the channel"},
           {"cell-halo", "place-chip parts.lef chip.def --keep-out 0,0,45,40", 1,
            "without the blockages and keep-outs"},
       }) {
    CAPTURE(c.name);
    const Outcome outcome = ChipCase(c.name).attempt(c.command);
    CHECK(outcome.status == c.status);
    CHECK_MESSAGE(contains(outcome.err, c.cause), outcome.err);
  }
}

TEST_CASE("the way back through a netlist keeps origins, names and the user's rules") {
  CHECK(contains(ChipCase("lost-origin")
                     .output("convert chip; netlist-group chip.pb.txt chip.plc -o g.pb.txt "
                             "--plc-out g.plc; netlist-convert g.pb.txt g.plc --to openroad"),
                 "-location {10 8}"));
  CHECK(contains(ChipCase("librelane-names")
                     .output("convert chip; netlist-convert parts.lef chip.def --netlist "
                             "chip.pb.txt --plc chip.plc --to librelane"),
                 R"("bank[0].ram")"));
  const ChipCase rules("snap-rules");
  const auto is_in_keep_out = [&](const std::string& flags) {
    rules.write("out.def", rules.output("convert moved; netlist-convert parts.lef good.def "
                                        "--netlist moved.pb.txt --plc moved.plc --to def " +
                                        flags));
    return contains(rules.attempt("chip-check parts.lef out.def rules.floorplan").out,
                    "lies on the blockage");
  };
  CHECK(is_in_keep_out(""));
  CHECK_FALSE(is_in_keep_out("--floorplan rules.floorplan"));
  const ChipCase halo("cell-halo");
  CHECK(contains(
      halo.output("convert chip; place-stdcells chip.pb.txt chip.plc --floorplan chip.floorplan -o "
                  "out.plc; netlist-convert parts.lef chip.def chip.pb.txt out.plc --with-cells "
                  "--to def | chip-check parts.lef - --json"),
      R"("violations":0)"));
}

TEST_CASE("LEF, DEF and Verilog mean what their standards say") {
  const ChipCase files("formats");
  CHECK(contains(files.output("netlist-convert lib.lef six.def --to plc"), " N 1\n"));
  CHECK(contains(files.output("netlist-convert lib.lef names.def --as-macro HARD --to openroad"),
                 "place_inst -name {ip}"));
  for (const std::string lef : {"no-size.lef", "bare-end.lef"})
    CHECK(files.output("netlist-convert lib.lef fence.def " + lef) ==
          files.output("netlist-convert lib.lef fence.def"));
  CHECK(contains(
      files.attempt("sed 's/60000 40000/12000 40000/' fence.def | chip-check lib.lef -").out,
      "of which it is no member"));
  CHECK(files.attempt("netlist-convert lib.lef tran.v").status == 0);
  CHECK(contains(files.attempt("netlist-convert lib.lef corner.def").err, "1 macro, 2 cells"));
}

}  // namespace
}  // namespace wireloom::testing
