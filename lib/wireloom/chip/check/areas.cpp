// Halos, regions and blockages.
#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/chip/check/findings.h"

namespace wireloom::chip {
namespace {

// Calls `visit(id, part)` for each cell and macro in `window`, but for taps and fillers.
template <typename Visit>
void for_each_intruder(const Findings& findings, const Rect& window, const Visit& visit) {
  findings.any_instance(window, [&](InstanceId id, const Rect& part) {
    if (findings.kind(id) != MasterClass::kPad && !findings.is_physical_cell(id)) visit(id, part);
    return false;
  });
}

void check_halos(Findings& findings) {
  for (const auto& [owner, rules] : findings.chip.rules) {
    if (!findings.is_placed(owner)) continue;
    const Pose& pose = findings.poses[owner];
    for (const Rect& part : findings.chip.outline(owner, pose)) {
      for (const bool of_cells : {false, true}) {
        const Halo& halo = of_cells ? rules.cell_halo : rules.macro_halo;
        if (halo == Halo{}) continue;
        for_each_intruder(
            findings, halo.around(part, pose.orientation),
            [&, macro = owner](InstanceId id, const Rect& rect) {
              if (id != macro && is_cell(findings.kind(id)) == of_cells && !overlap(rect, part))
                findings.add(Rule::kHalo, id, "lies in the halo of", macro);
            });
      }
    }
  }
}

void check_regions(Findings& findings) {
  const Chip& chip = findings.chip;
  if (chip.regions.empty()) return;
  findings.for_each_part([&](InstanceId id, const Rect& part) {
    const auto require = [&](std::uint32_t index) {
      if (index == kNone) return;
      const Region& region = chip.regions[index];
      if (region.kind != Region::Kind::kGuide && !covers(region.rects, part.grown(-findings.slack)))
        findings.add(Rule::kRegion, id, "leaves its region " + quote_excerpt(region.name));
    };
    require(chip.region_of(id));
    std::ranges::for_each(chip.rules_of(id).regions, require);
  });
  for (std::uint32_t index = 0; index < chip.regions.size(); ++index) {
    const Region& region = chip.regions[index];
    for (const Rect& rect :
         region.kind == Region::Kind::kFence ? region.rects : std::vector<Rect>()) {
      for_each_intruder(findings, rect, [&](InstanceId id, const Rect&) {
        if (chip.region_of(id) == index) return;
        findings.add(Rule::kRegion, id,
                     fmt::format("lies in the fence {}, of which it is no member",
                                 quote_excerpt(region.name)));
      });
    }
  }
}

// Buffers, inverters, ties and diodes, which a flow adds after its first placement.
bool is_added_late(const Chip& chip, InstanceId id) {
  return chip.library.signal_pin_count(chip.masters[id]) <= 2;
}

// What leaves the core is reported as that, so this matters only if the rows leave the die.
void check_die(Findings& findings) {
  const Chip& chip = findings.chip;
  if (chip.die.area_um2() <= 0 || contains(chip.die, chip.core())) return;
  findings.for_each_part([&](InstanceId id, const Rect& part) {
    const MasterClass kind = findings.kind(id);
    if ((is_cell(kind) || is_block(kind)) && !contains(chip.die, part) &&
        contains(chip.core(), part))
      findings.add(Rule::kCore, id, "leaves the die");
  });
}

void check_density(Findings& findings, const Blockage& blockage, const Rect& rect) {
  double filled_um2 = 0;
  double largest_um2 = 0;
  for_each_intruder(findings, rect, [&](InstanceId id, const Rect& part) {
    if (!is_cell(findings.kind(id))) return;
    filled_um2 += intersection(part, rect).area_um2();
    largest_um2 = std::max(largest_um2, part.area_um2());
  });
  // Cells come whole, so the share can only be met to within one.
  if (filled_um2 <= blockage.density * rect.area_um2() + (blockage.density > 0 ? largest_um2 : 0))
    return;
  findings.violations.push_back(
      {.rule = Rule::kPartialBlockage,
       .where = rect,
       .text = fmt::format("cells fill {:.1f}% of the partial blockage {}, which allows {:g}%",
                           100 * filled_um2 / rect.area_um2(), describe(rect),
                           100 * blockage.density)});
}

void check_blockage(Findings& findings, const Blockage& blockage) {
  using Kind = Blockage::Kind;
  const Rect rect = findings.chip.rect(blockage, findings.poses);
  if (blockage.kind == Kind::kPartial) return check_density(findings, blockage, rect);
  // One that is soft and moves with a macro is a soft halo, as OpenROAD writes those.
  if (blockage.kind == Kind::kRouting || (blockage.kind == Kind::kSoft && blockage.instance))
    return;
  for_each_intruder(findings, rect, [&](InstanceId id, const Rect&) {
    const bool as_cell = is_cell(findings.kind(id));
    if (blockage.instance == id) return;
    if (blockage.kind == Kind::kOutsideDie) {
      findings.add(Rule::kCore, id, "leaves the die");
    } else if (blockage.kind == Kind::kHard || (blockage.kind == Kind::kMacrosOnly && !as_cell)) {
      findings.add(Rule::kBlockage, id, "lies on the blockage " + describe(rect));
    } else if (blockage.kind == Kind::kSoft && as_cell && !is_added_late(findings.chip, id)) {
      findings.add(Rule::kSoftBlockage, id, "lies on the soft blockage " + describe(rect));
    }
  });
}

}  // namespace

void check_areas(Findings& findings) {
  check_die(findings);
  check_halos(findings);
  check_regions(findings);
  for (const Blockage& blockage : findings.chip.blockages) check_blockage(findings, blockage);
}

}  // namespace wireloom::chip
