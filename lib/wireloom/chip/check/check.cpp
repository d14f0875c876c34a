#include "wireloom/chip/check.h"

#include <fmt/format.h>

#include <array>

#include "wireloom/base/tally.h"
#include "wireloom/chip/check/findings.h"

namespace wireloom::chip {
namespace {

void check_statuses(Findings& findings) {
  const Chip& chip = findings.chip;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const Pose& now = findings.poses[id];
    const Pose& given = chip.poses[id];
    if (now.status == Status::kUnplaced && findings.kind(id) != MasterClass::kTerminal)
      findings.add(Rule::kUnplaced, id, "is not placed");
    if (is_fixed(given.status) &&
        (now.corner != given.corner || now.orientation != given.orientation ||
         !has_position(now.status))) {
      findings.add(Rule::kFixed, id, "was fixed at " + describe(chip.rect(id, given)));
    }
  }
}

void check_overlaps(Findings& findings) {
  findings.for_each_part([&](InstanceId id, const Rect& part) {
    const bool is_pad = findings.kind(id) == MasterClass::kPad;
    const bool as_cell = is_cell(findings.kind(id));
    // The parts of a pad ring overlap by design. A cell is listed with the macro that it lies on.
    findings.any_instance(part, [&](InstanceId other, const Rect&) {
      const MasterClass kind = findings.kind(other);
      const bool counts = as_cell == is_cell(kind) ? other < id : as_cell;
      if (!counts || (is_pad && kind == MasterClass::kPad)) return false;
      findings.add(Rule::kOverlap, id, "overlaps", other);
      constexpr std::size_t kEnoughInAll = 100'000;
      return as_cell || findings.violations.size() > kEnoughInAll;
    });
  });
}

}  // namespace

std::string_view rule_name(Rule rule) {
  constexpr std::array<std::string_view, kRuleCount> kNames = {
      "unplaced",         "fixed",        "overlap",      "core",   "site",     "rails",
      "symmetry",         "halo",         "channel",      "region", "blockage", "soft-blockage",
      "partial-blockage", "edge-spacing", "one-site-gap", "grid",   "tracks",   "pin"};
  return kNames[static_cast<int>(rule)];
}

std::vector<Violation> check(const Chip& chip, const Poses& poses) {
  Findings findings(chip, poses);
  for (const auto part : {check_statuses, check_overlaps, check_areas, check_macros, check_cells})
    part(findings);
  std::ranges::move(check_ports(chip, poses), std::back_inserter(findings.violations));
  // In Bookshelf nothing says which fixed nodes a placer has put there, and its terminals overlap.
  if (chip.units_per_um == 0)
    std::erase_if(findings.violations,
                  [&](const Violation& one) { return is_among_fixed(one, chip); });
  std::ranges::stable_sort(findings.violations, {}, &Violation::rule);
  return std::move(findings.violations);
}

bool is_among_fixed(const Violation& violation, const Chip& chip) {
  return violation.rule != Rule::kFixed &&
         violation.instances.size() + violation.ports.size() > 0 &&
         std::ranges::all_of(violation.instances,
                             [&](InstanceId id) { return is_fixed(chip.poses[id].status); }) &&
         std::ranges::all_of(violation.ports,
                             [&](PortId id) { return is_fixed(chip.poses.ports[id].status); });
}

std::vector<std::string> describe(std::span<const Violation> violations) {
  constexpr std::size_t kMaxListed = 20;
  std::vector<std::string> lines;
  for (const Violation& one : violations.first(std::min(violations.size(), kMaxListed)))
    lines.push_back(one.text);
  if (violations.size() > kMaxListed)
    lines.push_back(fmt::format("and {} more", violations.size() - kMaxListed));
  return lines;
}

std::vector<std::string> remarks(const Chip& chip, const Poses& poses) {
  std::vector<Rect> halos;
  for (const auto& [id, rules] : chip.rules) {
    if (has_position(poses[id].status) && rules.soft_halo != rules.cell_halo)
      halos.push_back(rules.soft_halo.around(chip.rect(id, poses[id]), poses[id].orientation));
  }
  for (const Blockage& blockage : chip.blockages) {
    if (blockage.kind == Blockage::Kind::kSoft && blockage.instance)
      halos.push_back(chip.rect(blockage, poses));
  }
  const RectIndex soft(std::move(halos));
  Tally in_halos;
  Tally astray;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (poses[id].status != Status::kPlaced) continue;
    const Rect rect = chip.rect(id, poses[id]);
    if (is_cell(chip.master_of(id).kind) && soft.overlaps(rect)) in_halos.add(chip.plain_name(id));
    const std::uint32_t region = chip.region_of(id);
    if (region != kNone && chip.regions[region].kind == Region::Kind::kGuide &&
        !covers(chip.regions[region].rects, rect)) {
      astray.add(chip.plain_name(id));
    }
  }
  std::vector<std::string> lines;
  if (chip.rows.empty())
    lines.emplace_back("the design has no rows, so sites and rails go unchecked");
  if (in_halos.count() > 0)
    lines.push_back(
        fmt::format("{} in soft halos: {}", counted(in_halos.count(), "cell"), in_halos.names()));
  if (astray.count() > 0)
    lines.push_back(
        fmt::format("{} outside a guide: {}", counted(astray.count(), "instance"), astray.names()));
  return lines;
}

}  // namespace wireloom::chip
