#include <doctest/doctest.h>

#include "support/shell.h"
#include "support/timing_designs.h"
#include "wireloom/base/json.h"

namespace wireloom::testing {
namespace {

struct TimedChip : TempDir {
  TimedChip() { REQUIRE(shell(*this, R"(cp "$TESTDATA"/timing/* .)").status == 0); }

  [[nodiscard]] Outcome time(const std::string& more) const {
    return shell(*this, "chip-time cells.lef cells.lib ram.lib chip.sdc settings.tcl " + more);
  }
  [[nodiscard]] Json figures(const std::string& more) const {
    return Json::parse(time("--json " + more).out, {"json"});
  }
};

TEST_CASE("chip-time's text, JSON and table agree with each other and with OpenSTA") {
  const TimedChip dir;
  const Outcome text = dir.time("chip.v --slacks-out s.tsv");
  CHECK(text.status == 0);
  CHECK(contains(text.err, "timed without wires"));
  CHECK(text.out.starts_with("Startpoint: ram/clk (RAM)\nEndpoint:   out[0] (port)\n"));
  CHECK(contains(text.out, "-0.0276   slack (VIOLATED)"));
  CHECK(text.out.ends_with(
      "worst slack -0.0276 ns, total negative slack -0.0599 ns; 3 of 17 endpoints failing\n"));

  const Json json = dir.figures("chip.v --paths 99");
  const Slacks slacks = parse_slacks(dir.read("s.tsv"));
  CHECK(*json["tns_ns"].number() == doctest::Approx(total_negative(slacks)));
  REQUIRE(json["paths"].list().size() == slacks.size());
  for (const Json& path : json["paths"].list()) {
    const double slack = slacks.at(*path["endpoint"].text());
    CHECK(*path["slack_ns"].number() == doctest::Approx(slack));
    CHECK(*path["required_ns"].number() - *path["points"].list().back()["arrival_ns"].number() ==
          doctest::Approx(slack));
  }
  double binned = 0;
  for (const Json& bin : json["histogram"].list()) binned += *bin["endpoints"].number();
  CHECK(binned == 17);
}

TEST_CASE("the least period just passes") {
  const TempDir dir;
  const auto figures = [&](double period_ns) {
    const std::vector<std::string> files = write_timing_design(dir, 400, period_ns);
    return Json::parse(
        shell(dir, fmt::format("chip-time --json '{}'", fmt::join(files, "' '"))).out, {"json"});
  };
  const double least = *figures(0.3)["clocks"].list()[0]["least_period_ns"].number();
  CHECK(figures(least + 1e-4)["failing_endpoints"] == Json(0));
  CHECK(figures(least - 1e-4)["failing_endpoints"] != Json(0));
}

TEST_CASE("chip-time takes each kind of wire, from a file or a pipe, on any number of threads") {
  const TimedChip dir;
  const double bare = *dir.figures("chip.def --wires none")["tns_ns"].number();
  CHECK(dir.figures("chip.v")["tns_ns"] == Json(bare));
  CHECK(dir.figures("chip.def")["tns_ns"].number() < bare);
  CHECK(dir.figures("chip.def --wires routes")["tns_ns"].number() < bare);
  CHECK(dir.time("- < <(gzip <chip.def)").out == dir.time("chip.def").out);
  write_timing_design(dir, 10'000);
  for (const std::string flags : {"", "--buffered", "--wires routes"}) {
    CAPTURE(flags);
    const std::string run = "chip-time cells.l* mesh.* settings.tcl --paths 20 --json " + flags;
    const Outcome one = shell(dir, run + " --threads 1");
    CHECK(one.status == 0);
    CHECK(shell(dir, run + " --threads 3").out == one.out);
  }
}

TEST_CASE("chip-time names what it cannot time") {
  const TimedChip dir;
  CHECK(contains(shell(dir, "chip-time cells.lef cells.lib chip.sdc chip.v").err,
                 "no Liberty file has 'RAM', so the paths to 3 input pins"));
  const Outcome loop = dir.time("<(sed 's/.B(qa), .Z(n1)/.B(n2), .Z(n1)/' chip.v)");
  CHECK(loop.status == 0);
  CHECK(contains(loop.err, "1 combinational loop cut, and no path is timed onward from: 'g"));
  const std::string closed = "<(sed 's/.B(word.0.), .S/.B(n6), .S/' chip.v) ";
  CHECK(contains(dir.time(closed).err, "combinational loop"));
  const Outcome opened = dir.time(closed + "<(echo set_case_analysis 0 mode)");
  CHECK_FALSE(contains(opened.err, "loop"));
  CHECK(contains(opened.out, "of 17 endpoints"));
  dir.write("more.sdc", "\nset_false_path -to [get_pins x*/D]\nset_false_path -to {out[3]}\n");
  CHECK(contains(dir.time("chip.v more.sdc").err, "more.sdc:2: get_pins: 'x*/D' matches nothing"));
  const Json figures = dir.figures("chip.v more.sdc");
  CHECK(figures["endpoints"] == Json(16));
  CHECK(figures["unconstrained"] == Json::array({"out[3]"}));
}

TEST_CASE("chip-time refuses what would give a wrong slack") {
  const TimedChip dir;
  dir.write("part.sdc", "\n\nset_max_delay 0.1 -to [get_pins g4/Z]\n");
  dir.write("orphan.sdc", "create_generated_clock -name g -source mode -divide_by 2 a/Q\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"chip.v cells.lib chip.sdc part.sdc", "part.sdc:3: no path ends at 'g4/Z'"},
      {"chip.v cells.lib chip.sdc orphan.sdc",
       "orphan.sdc:1: the generated clock 'g' has no clock"},
      {"chip.v cells.lib chip.sdc --wires placement", "without a position"},
      {"chip.def cells.lib chip.sdc --wires routes --buffered", "as built"},
      {"chip.v cells.lib <(echo create_clock -name v -period 1)", "no path is constrained"},
      {"chip.v ram.lib chip.sdc --buffered", "no buffer"},
      {"chip.v cells.lib", "needs a clock"},
      {"chip.v chip.sdc", "needs the Liberty files"}};
  for (const auto& entry : cases) {
    const Outcome outcome = shell(dir, "chip-time cells.lef " + entry.first);
    CAPTURE(outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, entry.second));
    CHECK(outcome.out.empty());
  }
}

TEST_CASE("chip-time's gate fails on lost slack, lost constraints and unlike runs") {
  const TimedChip dir;
  REQUIRE(dir.time("chip.def --json -o base.json").status == 0);
  const auto gate = [&](const std::string& sdc, const std::string& flags = "") {
    dir.write("more.sdc", sdc + "\n");
    return dir.time("chip.def more.sdc --baseline base.json --junit x.xml " + flags).status;
  };
  CHECK(gate("set same 1") == 0);
  CHECK(gate("set_clock_uncertainty -0.001 core") == 0);
  CHECK(gate("set_clock_uncertainty 0.001 core", "--tolerance 0.01") == 0);
  CHECK(gate("set_clock_uncertainty 0.001 core", "--tolerance 20%") == 0);
  CHECK(gate("set_clock_uncertainty 0.001 core") == 1);
  CHECK(contains(dir.read("x.xml"), "regression: wns_ns"));
  CHECK(gate("set_false_path -to {out[0]}") == 1);
  CHECK(gate("create_clock -name side -period 0.8 clk2") == 1);
  CHECK(gate("set same 1", "--wires none") == 1);
  CHECK(dir.time("chip.def --check").status == 1);
  CHECK(dir.time("chip.def --check <(echo set_multicycle_path 3 -to [all_clocks])").status == 0);
}

TEST_CASE("a stored timing baseline opens, and a later version is refused") {
  const TimedChip dir;
  const std::string gate = "chip.def --tolerance 10% --baseline ";
  CHECK(dir.time(gate + R"("$TESTDATA"/timing-v1.json)").status == 0);
  CHECK(contains(
      dir.time(gate + R"(<(sed 's/version":1/version":2/' "$TESTDATA"/timing-v1.json))").err,
      "later version"));
}

}  // namespace
}  // namespace wireloom::testing
