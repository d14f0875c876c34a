#include <doctest/doctest.h>

#include "view/small_chip.h"

namespace wireloom::testing {
namespace {

TEST_CASE("the SVG has a floorplan's regions, with each halo mirrored like its macro") {
  const SmallChip chip;
  const Outcome run = shell(chip, "plc-view n b.plc --floorplan f | tee a.svg | xmllint --noout -");
  CHECK(run.status == 0);
  CHECK(run.err == "plc-view: warning: b.plc: no row for 5 nodes; using the netlist's positions\n");
  const std::string svg = chip.read("a.svg");
  // 8 pixels a micron, with the canvas's top left corner at (20, 48).
  for (const char* part : {
           R"(class="halo" x="52.00" y="128.00" width="208.00" height="160.00")",
           R"(class="keep-out" x="340.00" y="768.00" width="160.00" height="80.00")",
           R"(width="304.00" height="320.00"><title>fence &lt;east&gt;</title>)",
           ">1 fixed macro<",
           ">1 halo<",
       }) {
    CAPTURE(part);
    CHECK(contains(svg, part));
  }
  CHECK_FALSE(contains(svg, "misplaced"));
  CHECK(contains(shell(chip, "plc-view n --keep-out 0,0,15,15").out, ">1 misplaced macro<"));
}

TEST_CASE("the format follows the flag, and else the output's name") {
  const SmallChip chip;
  for (const auto& [command, start] : std::vector<std::pair<std::string, std::string>>{
           {"plc-view n", "<svg"},
           {"plc-view --format html <n", "<!DOCTYPE html>"},
           {"plc-view n -o a.HTML.gz && zcat a.HTML.gz", "<!DOCTYPE html>"},
           {"plc-view n --format svg -o a.html && cat a.html", "<svg"},
       }) {
    CAPTURE(command);
    CHECK(shell(chip, command).out.starts_with(start));
  }
}

TEST_CASE("plc-view says what it cannot draw, and writes nothing") {
  const SmallChip chip;
  chip.write("none.json", R"({"figures": {}})");
  chip.write("bad.json", R"({"figures": {"curve": [{"seconds": 1, "moves": "many"}]}})");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"a.plc b.plc -o out", "a second placement needs HTML"},
           {"--curve one.json -o out", "--curve needs HTML"},
           {"- - --format html -o out <a.plc", "standard input is named twice"},
           {"--curve none.json --format html -o out", "none.json: no points in figures.curve"},
           {"--curve bad.json --format html -o out",
            "bad.json: point 1 of figures.curve: expected 'moves'"},
           {"--curve f --format html -o out", "f:1: invalid JSON"},
           {"--floorplan n -o out", "expected a floorplan file"},
       }) {
    const Outcome run = shell(chip, "plc-view n " + arguments);
    CAPTURE(run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, message));
    CHECK_FALSE(chip.has("out"));
  }
}

}  // namespace
}  // namespace wireloom::testing
