#pragma once

#include <string>
#include <vector>

#include "wireloom/chip/check.h"
#include "wireloom/chip/rect_index.h"

namespace wireloom::chip {

/// What the parts of the check share, and what they have found. Borrows its arguments.
class Findings {
 public:
  Findings(const Chip& checked, const Poses& at);

  /// "macro 'ram' at (4 4) (24 20)".
  [[nodiscard]] std::string named(InstanceId id) const;

  [[nodiscard]] Rect rect(InstanceId id) const { return chip.rect(id, poses[id]); }
  [[nodiscard]] MasterClass kind(InstanceId id) const { return chip.master_of(id).kind; }
  [[nodiscard]] bool is_placed(InstanceId id) const { return has_position(poses[id].status); }

  /// A tap, a filler or the like, which a flow puts wherever there are rows.
  [[nodiscard]] bool is_physical_cell(InstanceId id) const;

  /// The text is the instance, then `fault`, then the other if there is one.
  void add(Rule rule, InstanceId id, std::string_view fault, InstanceId other = kNone);

  /// Calls `visit(id, rect)` for the parts of the outlines that share area with `window`, until it
  /// returns true.
  template <typename Visit>
  bool any_instance(const Rect& window, const Visit& visit) const {
    return parts_.any(window.grown(-slack),
                      [&](std::uint32_t part) { return visit(owners_[part], parts_[part]); });
  }

  template <typename Visit>
  void for_each_part(const Visit& visit) const {
    for (std::uint32_t part = 0; part < owners_.size(); ++part) visit(owners_[part], parts_[part]);
  }

  const Chip& chip;
  const Poses& poses;
  const Length slack;
  std::vector<Violation> violations;

 private:
  RectIndex parts_;
  std::vector<InstanceId> owners_;
  std::vector<std::uint32_t> listed_;  // By instance, a bit for each rule.
};

void check_areas(Findings& findings);
void check_macros(Findings& findings);
void check_cells(Findings& findings);

}  // namespace wireloom::chip
