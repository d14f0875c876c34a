#include "wireloom/chip/core_outline.h"

namespace wireloom::chip {
namespace {

std::vector<Rect> dilated(std::vector<Rect> rects, Length by) {
  for (Rect& rect : rects) rect = rect.grown(by);
  return rects;
}

std::vector<Rect> eroded(std::span<const Rect> rects, Length by) {
  const Rect frame = bounding_rect(rects).grown(1);
  return complement(frame, dilated(complement(frame, rects), by));
}

}  // namespace

std::vector<Rect> die_rects(const Chip& chip) {
  std::vector<Rect> outside;
  for (const Blockage& blockage : chip.blockages) {
    if (blockage.kind == Blockage::Kind::kOutsideDie) outside.push_back(blockage.rect);
  }
  return complement(chip.die, outside);
}

CoreOutline::CoreOutline(const Chip& chip) : slack_(slack(chip)) {
  const Rect core = chip.core();
  const Rect die = hull(chip.die, core);
  const Length margin =
      std::min({core.x0 - die.x0, core.y0 - die.y0, die.x1 - core.x1, die.y1 - core.y1});
  inner_die_ = eroded(die_rects(chip), margin);
  if (chip.rows.empty()) {
    room_ = rows_ = inner_die_;
    return;
  }
  std::vector<Rect> rows;
  rows.reserve(chip.rows.size());
  for (const Row& row : chip.rows) rows.push_back(row.rect());
  rows_ = disjoint_union(rows);
  // Gaps between rows are no part of the outline.
  const Length gap = chip.row_height();
  room_ = eroded(dilated(rows_, gap), gap);

  for (InstanceId id = 0; id < chip.instance_count() && !rows_are_cut_; ++id) {
    if (!is_block(chip.master_of(id).kind) || !has_position(chip.poses[id].status)) continue;
    const Rect macro = chip.rect(id, chip.poses[id]);
    rows_are_cut_ = is_clear_of_rows(macro);
  }
  std::vector<Rect> inside = room_;
  for (const Rect& part : inner_die_) {
    for (const Rect& gap_in_rows : complement(intersection(part, core), room_)) {
      const bool is_hole =
          contains(core.grown(-1), gap_in_rows) &&
          covers(room_, Rect{gap_in_rows.x0 - 1, gap_in_rows.y0, gap_in_rows.x0, gap_in_rows.y1}) &&
          covers(room_, Rect{gap_in_rows.x1, gap_in_rows.y0, gap_in_rows.x1 + 1, gap_in_rows.y1});
      if (rows_are_cut_ || is_hole) inside.push_back(gap_in_rows);
    }
  }
  room_ = disjoint_union(inside);
}

bool CoreOutline::is_clear_of_rows(const Rect& macro) const {
  return covers(inner_die_, macro) &&
         std::ranges::none_of(rows_, [&](const Rect& rows) { return overlap(rows, macro); });
}

bool CoreOutline::holds(const Rect& macro) const {
  const Rect inner = macro.grown(-slack_);
  return covers(room_, inner) || (rows_are_cut_ && is_clear_of_rows(inner));
}

}  // namespace wireloom::chip
