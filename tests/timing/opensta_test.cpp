// Against OpenSTA's stored slacks.

#include <doctest/doctest.h>

#include "timing/support.h"
#include "wireloom/base/text.h"

namespace wireloom::timing {
namespace {

using testing::Slacks;

TEST_CASE("each kind of constraint gives OpenSTA's endpoints and slacks") {
  const testing::TempDir dir;
  std::vector<std::string> files;
  for (const std::string name : {"cells.lef", "cells.lib", "ram.lib", "chip.v", "chip.sdc"})
    files.push_back(testing::testdata("timing/" + name));
  files.push_back(dir.path("more.sdc"));
  const std::string table = testing::read_file(testing::testdata("timing/slacks.tsv"));
  const std::vector<std::string_view> rows = split(trim(table), '\n');
  const std::vector<std::string_view> names = split(rows[0], '\t');
  REQUIRE(rows.size() > 30);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> cells = split(row, '\t');
    CAPTURE(std::string(cells[0]));
    dir.write("more.sdc", std::string(cells[0]) + "\n");
    Slacks ours = slacks_without_wires(files);
    CHECK(ours.size() == cells.size() - 1 - std::ranges::count(cells, "-"));
    for (std::size_t column = 1; column < cells.size(); ++column) {
      const std::string name(names[column]);
      CAPTURE(name);
      CHECK(ours.contains(name) == (cells[column] != "-"));
      if (cells[column] != "-")
        CHECK(std::abs(ours[name] - std::stod(std::string(cells[column]))) < 1e-4);
    }
  }
}

TEST_CASE("the made-up placement has OpenSTA's totals") {
  const testing::TempDir dir;
  const flow::Inputs inputs = inputs_of(testing::write_timing_design(dir, 2500));
  const Graph graph = flow::timing_graph(inputs, Mode::kAsBuilt);
  const Summary summary = Timer(graph).run(inputs.chip->poses);
  CHECK(summary.wns_ns == doctest::Approx(-0.5505).epsilon(0.01).scale(0));
  CHECK(summary.tns_ns == doctest::Approx(-61.694).epsilon(0.01).scale(0));
}

TEST_CASE("the public designs have OpenSTA's slacks, with wires and without") {
  if (testing::skip_without_public_data("chips")) return;
  for (const std::string design : {"riscv32i", "tinyrocket", "bp_fe"}) {
    CAPTURE(design);
    const std::string reference = testing::public_data("chips/" + design + "/reference/");
    std::vector<std::string> files = testing::timing_files(design);
    files.push_back(reference + "placed.def.gz");
    const flow::Inputs inputs = inputs_of(files);
    const Graph graph = flow::timing_graph(inputs, Mode::kAsBuilt);
    Timer timer(graph, 2);
    const auto check = [&](const std::string& table, double within_ns) {
      const Slacks theirs = testing::parse_slacks(testing::read_file(reference + table));
      const testing::SlackErrors errors = testing::slack_errors(slacks_of(timer), theirs);
      CHECK(errors.unshared == 0);
      CHECK(errors.most_ns < within_ns);
      const double tns = testing::total_negative(theirs);
      CHECK(std::abs(timer.summary().tns_ns - tns) <= 0.03 * -tns);
    };
    timer.run_without_wires();
    check("slacks_none.tsv.gz", 1e-3);
    timer.run(inputs.chip->poses);
    check("slacks_placement.tsv.gz", 0.02 * graph.clocks[0].period_ns);
  }
}

}  // namespace
}  // namespace wireloom::timing
