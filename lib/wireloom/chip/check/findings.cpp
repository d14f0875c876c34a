#include "wireloom/chip/check/findings.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/chip/core_outline.h"

namespace wireloom::chip {

Findings::Findings(const Chip& checked, const Poses& at)
    : chip(checked), poses(at), slack(chip::slack(checked)), listed_(checked.instance_count()) {
  std::vector<Rect> parts;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (!is_placed(id) || kind(id) == MasterClass::kCover || kind(id) == MasterClass::kTerminal)
      continue;
    if (is_cell(kind(id))) {
      parts.push_back(rect(id));
    } else {
      std::ranges::copy(chip.outline(id, poses[id]), std::back_inserter(parts));
    }
    owners_.resize(parts.size(), id);
  }
  parts_ = RectIndex(std::move(parts));
}

std::string Findings::named(InstanceId id) const {
  const std::string_view noun = is_cell(kind(id)) ? "cell" : is_block(kind(id)) ? "macro" : "pad";
  return fmt::format("{} '{}'{}", noun, printable(chip.plain_name(id)),
                     is_placed(id) ? " at " + describe(rect(id)) : "");
}

bool Findings::is_physical_cell(InstanceId id) const {
  return is_cell(kind(id)) && !chip.library.details.empty() &&
         (kind(id) == MasterClass::kFiller || chip.library.signal_pin_count(chip.masters[id]) == 0);
}

void Findings::add(Rule rule, InstanceId id, std::string_view fault, InstanceId other) {
  const std::uint32_t bit = 1U << static_cast<unsigned>(rule);
  // Macros are few, and each of their faults matters.
  const bool is_repeated = !violations.empty() && violations.back().rule == rule &&
                           violations.back().instances == std::vector{id, other};
  if (is_repeated || ((listed_[id] & bit) != 0 && (other == kNone || is_cell(kind(id))))) return;
  listed_[id] |= bit;
  Violation& violation =
      violations.emplace_back(Violation{rule, is_placed(id) ? rect(id) : Rect{}, {id}});
  violation.text = fmt::format("{} {}", named(id), fault);
  if (other == kNone) return;
  violation.instances.push_back(other);
  violation.text += " " + named(other);
  if (rule == Rule::kOverlap) violation.where = intersection(rect(id), rect(other));
}

}  // namespace wireloom::chip
