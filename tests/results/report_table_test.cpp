#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/shell.h"
#include "wireloom/base/text.h"

namespace wireloom::testing {
namespace {

struct Reports : TempDir {
  Reports() {
    const auto report = [&](const std::string& name, int seed, const char* mode, double cost) {
      write(name,
            fmt::format(
                R"({{"tool": "t", "exit_status": 0, "seconds": 2.0, "inputs": [{{"file": "x"}}],
        "settings": {{"seed": {}, "mode": "{}", "same": 1, "output": "{}"}},
        "figures": {{"cost": {}, "best": [{{"cost": 9}}], "curve": [{{"a": 1}}, {{"a": 2}}]}}}})",
                seed, mode, name, cost));
    };
    report("a", 1, "=1+1", 1);
    report("b", 2, "=1+1", 4);
    report("c", 1, "x\\ty", -0.5);
  }
};

TEST_CASE("report-table shows what varies and keeps text as text") {
  const Reports dir;
  CHECK(shell(dir, "report-table a b c").out ==
        "file\tseed\tmode\tseconds\tfigures.cost\tbest.cost\n"
        "a\t1\t'=1+1\t2\t1\t9\nb\t2\t'=1+1\t2\t4\t9\nc\t1\tx\\ty\t2\t-0.5\t9\n");
  CHECK(shell(dir, "report-table a b c --summary --columns figures.cost").out ==
        "mode\truns\tfigures.cost_mean\tfigures.cost_deviation\n"
        "'=1+1\t2\t2.5\t2.12\nx\\ty\t1\t-0.5\t\n");
  CHECK(shell(dir, "report-table a b c --summary --by seed --columns seconds").out ==
        "seed\truns\tseconds_mean\tseconds_deviation\n1\t2\t2\t0\n2\t1\t2\t\n");
  CHECK(shell(dir, R"(printf '{"a": 1}\r\n\r\n{"b": [2, 3]}' | report-table --columns b,a)").out ==
        "b\ta\n\t1\n2,3\t\n");
}

TEST_CASE("report-table names what is wrong") {
  const Reports dir;
  dir.write("cut", "{\"a\": 1}\n{\"a\":\n");
  dir.write("empty", "");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a --columns cost", "'cost' could be figures.cost or figures.best.cost"},
      {"a --columns prize", "no report has a value named 'prize'"},
      {"a cut", "cut:2: invalid JSON"},
      {"a empty", "empty: there is no report in it"},
      {"a b -o b", "b"},
  };
  for (const auto& [arguments, message] : cases) {
    CAPTURE(arguments);
    const Outcome outcome = shell(dir, "report-table " + arguments);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, message));
  }
  CHECK(
      contains(shell(dir, R"(echo '{"exit_status": 130}' | report-table)").err, "did not finish"));
}

TEST_CASE("the gate's JUnit XML is well formed whatever the file is called") {
  const TempDir dir;
  const Outcome outcome = shell(dir, R"(
    netlist-gen --macros 4 -o n.pb.txt --plc-out good.plc && head -n -3 good.plc > '<a&"b>.plc'
    plc-cost --check n.pb.txt good.plc '<a&"b>.plc' --junit gate.xml >/dev/null; echo $?
    xmllint --xpath 'concat(count(//testcase), //testcase[failure]/@name)' gate.xml)");
  CHECK(trim(outcome.out) == "1\n2<a&\"b>.plc");
}

TEST_CASE("report-table takes reports that were joined, and groups by no output's name") {
  const Reports dir;
  CHECK(shell(dir, "cat a b c | report-table --columns seed").out == "seed\n1\n2\n1\n");
  dir.write("two",
            R"({"settings": {"map_out": "}\""}, "x": 1} {"settings": {"map_out": "b"}, "x": 3})");
  CHECK(shell(dir, "report-table two --summary").out == "runs\tx_mean\tx_deviation\n2\t2\t1.41\n");
}

}  // namespace
}  // namespace wireloom::testing
