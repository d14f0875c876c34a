#include "wireloom/chip/check_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wireloom/base/table_cell.h"
#include "wireloom/base/text.h"

namespace wireloom::chip {
namespace {

std::vector<std::string> object_names(const Chip& chip, const Violation& violation) {
  std::vector<std::string> names;
  names.reserve(violation.instances.size() + violation.ports.size());
  for (const InstanceId id : violation.instances) names.push_back(chip.plain_name(id));
  for (const PortId id : violation.ports) names.push_back(chip.style.plain(chip.port_names[id]));
  return names;
}

std::map<Rule, std::size_t> count_by_rule(std::span<const Violation> violations) {
  std::map<Rule, std::size_t> counts;
  for (const Violation& violation : violations) ++counts[violation.rule];
  return counts;
}

}  // namespace

Json check_figures(const Chip& chip, const Poses& poses, std::span<const Violation> violations) {
  Json by_rule = Json::object();
  for (const auto& [rule, count] : count_by_rule(violations)) by_rule.set(rule_name(rule), count);
  return Json::object({{"violations", violations.size()},
                       {"hpwl_um", half_perimeter_um(chip, poses)},
                       {"by_rule", by_rule}});
}

Json violations_json(const Chip& chip, std::span<const Violation> violations) {
  Json list = Json::array();
  for (const Violation& violation : violations) {
    const Box box = to_um(violation.where);
    list.push(Json::object({{"rule", rule_name(violation.rule)},
                            {"objects", object_names(chip, violation)},
                            {"box_um", Json::array({box.x0, box.y0, box.x1, box.y1})},
                            {"text", violation.text}}));
  }
  return list;
}

void write_violations(OutputFile& out, const Chip& chip, std::span<const Violation> violations) {
  out.write("rule\tobject\tother\tx0\ty0\tx1\ty1\ttext\n");
  for (const Violation& violation : violations) {
    std::vector<std::string> names = object_names(chip, violation);
    names.resize(2);
    const Box box = to_um(violation.where);
    out.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", rule_name(violation.rule),
              table_cell(printable(names[0])), table_cell(printable(names[1])), box.x0, box.y0,
              box.x1, box.y1, table_cell(violation.text));
  }
}

std::string summary(std::span<const Violation> violations) {
  std::vector<std::string> parts;
  for (const auto& [rule, count] : count_by_rule(violations))
    parts.push_back(fmt::format("{} {}", count, rule_name(rule)));
  return fmt::format("{}{}{}", counted(violations.size(), "violation"), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "));
}

}  // namespace wireloom::chip
