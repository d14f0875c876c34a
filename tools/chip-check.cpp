#include "chip_flags.h"
#include "physical_flags.h"
#include "wireloom/base/outputs.h"
#include "wireloom/chip/check_report.h"
#include "wireloom/results/junit.h"

namespace {

using namespace wireloom;

// A case for each rule.
std::vector<results::TestCase> test_cases(std::span<const chip::Violation> violations) {
  std::vector<results::TestCase> cases;
  for (int index = 0; index < chip::kRuleCount; ++index) {
    const auto rule = static_cast<chip::Rule>(index);
    const auto own = std::ranges::equal_range(violations, rule, {}, &chip::Violation::rule);
    cases.push_back({std::string(rule_name(rule)), {}, describe(std::span(own))});
  }
  return cases;
}

}  // namespace

int main(int argc, char** argv) {
  flow::ReadOptions read;
  tools::PhysicalFlags rules;
  std::string output = "-";
  std::optional<std::string> junit;
  bool json = false;

  cli::Command command("chip-check", "List what is illegal in the placement of a real design",
                       "chip-check tech.lef cells.lef placed.def --junit check.xml");
  tools::add_chip_arguments(command, read);
  rules.add_rule_flags(command);
  command.output(output, "the violations, one a row");
  command.flag("--json", json, "one object, in place of the table");
  command.option("--junit FILE", junit, "the verdict on each rule, as JUnit XML");
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    Outputs outputs;
    OutputFile& out = outputs.open(output);
    OutputFile* xml = outputs.open_side_file(junit);
    read.rules = rules.floorplan(monitor);
    const flow::Inputs inputs = flow::read_chip(read, monitor);
    const chip::Chip& chip = *inputs.chip;
    const std::vector<chip::Violation> violations = check(chip, chip.poses);
    command.figures() = check_figures(chip, chip.poses, violations);
    if (json) {
      out.print("{}\n",
                Json(command.figures()).set("list", violations_json(chip, violations)).dump());
    } else {
      write_violations(out, chip, violations);
    }
    if (xml != nullptr) results::write_junit(*xml, "chip-check", test_cases(violations));
    outputs.commit(monitor);
    for (const std::string& remark : remarks(chip, chip.poses)) monitor.note(remark);
    if (!violations.empty()) throw CheckFailure(summary(violations));
    monitor.note(
        fmt::format("no violations; wirelength {:.1f} um", half_perimeter_um(chip, chip.poses)));
  });
}
