#include "wireloom/place/cells/chip/cell_room.h"

#include "wireloom/base/random.h"
#include "wireloom/chip/rect_index.h"

namespace wireloom::place {

double area_of(std::span<const Box> boxes) {
  double area = 0;
  for (const Box& box : boxes) area += box.size().area();
  return area;
}

std::vector<Rect> closed_by(const Chip& chip, InstanceId id, const Pose& pose, bool soft_halos) {
  const chip::InstanceRules& rules = chip.rules_of(id);
  std::vector<Rect> parts = chip.outline(id, pose);
  for (Rect& part : parts)
    part = (soft_halos ? rules.soft_halo : rules.cell_halo).around(part, pose.orientation);
  return parts;
}

std::int32_t padding_sites(const Chip& chip, const chip::RowIndex& rows, chip::MasterId master) {
  const chip::MasterDetail& detail = chip.library.detail(master);
  const auto has = [&](std::uint32_t type) {
    return std::ranges::count(detail.left_edges, type) +
               std::ranges::count(detail.right_edges, type) >
           0;
  };
  Length needed = 0;
  for (const chip::EdgeSpacing& rule : chip.library.edge_spacings) {
    if (!has(rule.first) && !has(rule.second)) continue;
    const Length gap = rule.spacing + (rule.exact ? 1 : 0);
    // Two typed edges share the gap. An untyped one has no padding.
    const bool alone = std::max(rule.first, rule.second) == chip::EdgeSpacing::kUntyped;
    needed = std::max(needed, alone ? gap : chip::ceil_div(gap, 2));
  }
  if (needed == 0) return 0;
  return static_cast<std::int32_t>(std::clamp<Length>(
      chip::ceil_div(needed, rows.kinds()[0].step), rows.forbids_one_site_gaps() ? 2 : 1, 1 << 20));
}

CellRoom::CellRoom(const Chip& chip, const chip::RowIndex& index, const Poses& poses,
                   bool soft_halos)
    : chip_(chip), index_(index) {
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const chip::MasterClass kind = chip.master_of(id).kind;
    if (!has_position(poses[id].status) || is_loose_cell(chip, poses, id) ||
        kind == chip::MasterClass::kCover || kind == chip::MasterClass::kTerminal) {
      continue;
    }
    const Length padding =
        is_cell(kind) ? padding_sites(chip, index, chip.masters[id]) * index.kinds()[0].step : 0;
    for (const Rect& part : closed_by(chip, id, poses[id], soft_halos))
      (is_cell(kind) ? cells_um_ : closed_um_).push_back(to_um(part.grown({padding, 0})));
  }
  for (const chip::Blockage& blockage : chip.blockages) {
    using Kind = chip::Blockage::Kind;
    if (blockage.kind == Kind::kPartial) {
      thin_out(intersection(chip.rect(blockage, poses), chip.core()), blockage.density);
    } else if (blockage.is_hard() ||
               (blockage.kind == Kind::kSoft && (soft_halos || !blockage.instance))) {
      closed_um_.push_back(to_um(chip.rect(blockage, poses)));
    }
  }
}

// Closes enough sites that the rest, when full, keep to the density. The open stretches are long
// enough for wide cells, and staggered from row to row.
void CellRoom::thin_out(const Rect& rect, double density) {
  constexpr double kOpenInRows = 8;
  if (rect.empty() || density >= 1) return;
  const Box box = to_um(rect);
  const double height = chip::to_um(chip_.row_height());
  const double width = box.size().width;
  const double stretches = std::max(1.0, std::floor(width * density / (kOpenInRows * height)));
  const double period = width / stretches;
  // Tall cells need open sites above each other.
  const double band = 4 * height;
  const double bottom = chip::to_um(chip_.core().y0);
  for (double level = std::floor((box.y0 - bottom) / band); bottom + level * band < box.y1;
       ++level) {
    const double y0 = std::max(box.y0, bottom + level * band);
    const double y1 = std::min(box.y1, bottom + (level + 1) * band);
    const double offset = RandomStream(level).uniform() * period * (1 - density);
    for (double i = 0; i <= stretches; ++i) {
      const double open = box.x0 + offset + i * period;
      closed_um_.push_back(
          {std::max(box.x0, open - period * (1 - density)), y0, std::min(box.x1, open), y1});
    }
  }
}

RowMap CellRoom::free_sites(std::span<const chip::Row> rows, std::uint32_t region) const {
  std::vector<Row> in_microns;
  in_microns.reserve(rows.size());
  for (const chip::Row& row : rows) {
    in_microns.push_back({to_um(row.origin), chip::size_um(row.site_size), chip::to_um(row.step),
                          row.sites, row.orientation});
  }
  RowMap map(in_microns);
  for (std::uint32_t index = 0; index < chip_.regions.size(); ++index) {
    const chip::Region& other = chip_.regions[index];
    if (index == region) {
      for (const Rect& rect : complement(chip_.core(), other.rects)) map.cut_out(to_um(rect));
    } else if (other.kind == chip::Region::Kind::kFence) {
      for (const Rect& rect : other.rects) map.cut_out(to_um(rect));
    }
  }
  for (const Box& box : closed_um_) map.cut_out(box);
  for (const Box& box : cells_um_) map.cut_out(box);
  if (index_.forbids_one_site_gaps()) avoid_one_site_gaps(map);
  return map;
}

// Cells may lie flush with a segment's end, so no other may lie just one site beyond it.
void CellRoom::avoid_one_site_gaps(RowMap& map) const {
  const Length step = chip::from_um(map.step_um);
  std::vector<Rect> rects;
  rects.reserve(cells_um_.size());
  for (const Box& box : cells_um_) rects.push_back(chip::from_um(box));
  for (const Box& box : map.boxes_um()) rects.push_back(chip::from_um(box));
  const chip::RectIndex neighbours(std::move(rects));
  for (const Rect& segment : std::span(neighbours.rects()).subspan(cells_um_.size())) {
    const auto is_one_site = [&](Length gap) { return std::abs(gap - step) < step / 2; };
    neighbours.for_each(segment.grown({2 * step, -step / 2}), [&](std::uint32_t other) {
      if (is_one_site(segment.x0 - neighbours[other].x1))
        map.cut_out(to_um(Rect{segment.x0, segment.y0, segment.x0 + 2 * step, segment.y1}));
      if (is_one_site(neighbours[other].x0 - segment.x1))
        map.cut_out(to_um(Rect{segment.x1 - 2 * step, segment.y0, segment.x1, segment.y1}));
    });
  }
}

std::vector<Box> CellRoom::boxes_um(std::uint32_t region) const {
  std::vector<Rect> rects;
  for (const chip::RowIndex::Kind& kind : index_.kinds()) {
    for (const Box& box : free_sites(kind.rows, region).boxes_um())
      rects.push_back(chip::from_um(box));
  }
  std::vector<Box> boxes;
  for (const Rect& rect : disjoint_union(rects)) boxes.push_back(to_um(rect));
  return boxes;
}

}  // namespace wireloom::place
