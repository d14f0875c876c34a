#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/shell.h"
#include "wireloom/base/json.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/scanner.h"

namespace wireloom::testing {
namespace {

void check_expected_costs(const std::string& folder, int least_rows) {
  const TempDir dir;
  Scanner table{InputFile(folder + "/expected.tsv")};
  table.next_line();
  while (table.next_line()) {
    const std::vector<std::string_view> row = split(table.line(), '\t');
    const std::string command =
        fmt::format("cd {} && plc-cost --json {} {} {}", shell_quote(folder), row[0], row[1],
                    row[2] == "-" ? "" : row[2]);
    CAPTURE(command);
    const Json card = Json::parse(shell(dir, command).out, {"output", 1});
    const std::array<const char*, 5> keys = {"wirelength", "wirelength_cost", "density_cost",
                                             "congestion_cost", "proxy_cost"};
    std::array<double, 5> expected{};
    for (int i = 0; i < 4; ++i) expected[i] = *parse_number<double>(row[3 + i]);
    expected[4] = expected[1] + 0.5 * expected[2] + 0.5 * expected[3];
    for (int i = 0; i < 5; ++i) {
      CHECK(std::abs(*card[keys[i]].number() - expected[i]) <= 1e-9 * std::max(1.0, expected[i]));
    }
  }
  CHECK(table.line_number() > least_rows);
}

TEST_CASE("plc-cost agrees with the reference on the made-up cases") {
  check_expected_costs(testdata("cost-cases"), 45);
}

TEST_CASE("plc-cost agrees with the reference on the public designs") {
  if (skip_without_public_data("cost-cases/expected.tsv")) return;
  check_expected_costs(public_data("cost-cases"), 70);
}

// The worked example as `n` and `p`: a fixed port, the macro in row 1, and a cluster in the last
// row.
struct Example : TempDir {
  Example() {
    shell(*this, R"(cp "$TESTDATA"/cost-cases/worked_example/netlist.pb.txt n
                    cp "$TESTDATA"/cost-cases/worked_example/placement.plc p)");
  }
};

TEST_CASE("plc-cost reads pipes and streams and writes a row for each placement") {
  const Example dir;
  for (const char* command :
       {"plc-cost n p", "gzip <n | plc-cost - p", "cat n p | plc-cost", "cat n p | plc-cost n -",
        "plc-cost <(sed 's/$/\\r/' n) <(iconv -t UTF-16 p)",
        "LC_ALL=de_DE.UTF-8 plc-cost --density_weight=0.5 n p"}) {
    CAPTURE(command);
    CHECK(contains(shell(dir, command).out,
                   "\t122.5\t0.373475609756\t0.4375\t0.375\t0.779725609756\t0\t0\t0\t0\t0\n"));
  }
  CHECK(shell(dir, "cp p =q; plc-cost n p =q | cut -f1").out == "placement\np\n./=q\n");
  CHECK(shell(dir, "plc-cost n p >/dev/full").status == 3);
  CHECK(shell(dir, "plc-cost n absent").err ==
        "plc-cost: absent: cannot open: No such file or directory\n");
  CHECK(shell(dir, "plc-cost n p --grid 0,4").err ==
        "plc-cost: --grid: expected a whole number from 1 up to 4096, found '0'\n");
  CHECK(shell(dir, "echo first >log; plc-cost n p -o /dev/stdout >>log; head -1 log").out ==
        "first\n");
}

TEST_CASE("plc-cost --check names the macros at fault and forgives fixed ones") {
  const TempDir dir;
  const auto check = [&](std::string_view name, std::string_view edit = "") {
    return shell(
        dir,
        fmt::format(
            R"(c="$TESTDATA/cost-cases/{}"; sed '{}' "$c/placement.plc" | plc-cost --check "$c/netlist.pb.txt" -)",
            name, edit));
  };
  CHECK(check("worked_example").status == 0);
  for (const auto& [name, message] : {std::pair{"macro_overlap", "' overlap by "},
                                      {"off_canvas", "' is off the canvas by "},
                                      {"unplaced", "' is not placed"}}) {
    const Outcome outcome = check(name);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, message));
  }
  CHECK(contains(check("worked_example", "1i# Blockage : 30 20 31 21 0.1").err,
                 "overlaps the blockage"));
  const Outcome fixed = check("macro_overlap", "/^[0-9]/s/ 0$/ 1/");
  CHECK(fixed.status == 0);
  CHECK(contains(fixed.err, "warning: "));
}

TEST_CASE("the gate passes only a comparable placement that is no worse") {
  const Example dir;
  REQUIRE(shell(dir, "plc-cost --json n p -o base").status == 0);
  struct Case {
    std::string command;
    int status;
    std::string message;
  };
  const std::string worse = "sed 's/ 15[.0]* 28[.0]* / 5 28 /' p | ";
  const std::vector<Case> cases = {
      {"g n p", 0, "proxy_cost      0.779726 -> 0.779726"},
      {"tr -s ' \\n' ' ' < <(grep -v '^#' n) | gzip | g - p", 0, "+0.000000"},
      {R"(plc-cost --baseline "$TESTDATA"/baseline-v1.json n p)", 0, "+0.000000"},
      {"sed 's/,/,\\n/g' base | plc-cost --baseline - n p", 0, "+0.000000"},
      {worse + "g n -", 1, "regression"},
      {worse + "g n - --tolerance 0.2", 0, "wirelength_cost 0.373476 -> 0.464939"},
      {worse + "g n - --tolerance 25%", 0, "proxy_cost"},
      {worse + "g n - --tolerance 1%", 1, "regression"},
      {"sed 's/f: 3[.0]*$/f: 1/' n | g - p --tolerance 9", 1, "another netlist"},
      {"g n p --canvas 500,500", 1, "'canvas'"},
      {"g n p --ignore-plc-orientation", 1, "'ignore_plc_orientation'"},
      {"(echo '# PORTs : 1'; head -n -1 p) | plc-cost --check n -", 1, "cut off"},
      {"plc-cost n p -o p", 2, "p"},
      {"plc-view n p -o p", 2, "p"},
      {"g n p --routes 9,9", 1, "'routes'"},
      {"g n p --density-weight 0", 1, "'weights'"},
      {"sed 's/^0 0.5/0 9/' p | g n - --tolerance 9", 1, "fixed nodes"},
      {"head -n -1 p | g n - --tolerance 9", 1, "cut off"},
      {"grep '^#' p | g n - --tolerance 9", 1, "cut off"},
      {"head -c -3 p | g n - --tolerance 9", 2, "expected 0 or 1"},
      {": | g n - --tolerance 9", 2, "empty"},
      {"sed 's/ 15[.0]* 28[.0]* / 15 99 /' p | g n - --tolerance 9", 1, "'outside' rose"},
      {"echo | plc-cost --baseline - n p", 1, "is empty"},
      {"cp p q; cat base base | plc-cost --baseline - n q", 1, "0 entries"},
      {"echo '{\"proxy_cost\": 9}' | plc-cost --baseline - n p", 2, "is missing"},
      {"plc-cost --tolerance 1 n p", 2, "needs --baseline"},
  };
  for (const Case& c : cases) {
    CAPTURE(c.command);
    const Outcome outcome = shell(dir, "g() { plc-cost --baseline base \"$@\"; }; " + c.command);
    CAPTURE(outcome.err);
    CHECK(outcome.status == c.status);
    CHECK(contains(outcome.err, c.message));
  }
}

}  // namespace
}  // namespace wireloom::testing
