#include <fmt/format.h>

#include "wireloom/chip/check/findings.h"
#include "wireloom/chip/row_index.h"

namespace wireloom::chip {
namespace {

class CellCheck {
 public:
  explicit CellCheck(Findings& findings)
      : findings_(findings), chip_(findings.chip), rows_(chip_), core_(chip_.core()) {
    for (MasterId master = 0; master < chip_.library.details.size(); ++master)
      kinds_.push_back(rows_.kinds_for(master));
    for (const EdgeSpacing& rule : chip_.library.edge_spacings)
      reach_ = std::max(reach_, rule.spacing + 1);
  }

  void check(InstanceId id) {
    const Rect rect = findings_.rect(id);
    if (!contains(core_.grown(findings_.slack), rect))
      return findings_.add(Rule::kCore, id, "leaves the core " + describe(core_));
    if (chip_.rows.empty()) return;
    const MasterId master = chip_.masters[id];
    const bool has_lef = !kinds_.empty();
    for (const std::uint32_t kind : has_lef ? kinds_[master] : rows_.kinds_for(master)) {
      const Row* row = rows_.find(kind, rect.low());
      if (row == nullptr ||
          (rect.x0 - row->origin.x + findings_.slack) % row->step > 2 * findings_.slack ||
          !rows_.underlies(kind, rect)) {
        continue;
      }
      if (!has_lef) return;
      check_orientation(id, kind, *row);
      return check_neighbours(id, *row);
    }
    findings_.add(Rule::kSite, id, "is not on the sites of a row of its kind");
  }

 private:
  void check_orientation(InstanceId id, std::uint32_t kind, const Row& row) {
    const Orientation orientation = findings_.poses[id].orientation;
    const RowIndex::Sides sides = rows_.sides_for_rails(chip_.masters[id], kind, row);
    if (is_quarter_turn(orientation) != is_quarter_turn(row.orientation) ||
        !(mirrors_y(orientation) ? sides.upside_down : sides.upright)) {
      findings_.add(Rule::kRails, id,
                    fmt::format("lies {}, so its supplies miss the rails of its row",
                                orientation_name(orientation)));
    } else if (!cell_orientations(chip_.master_of(id)).has(orientation) &&
               !findings_.is_physical_cell(id)) {
      findings_.add(
          Rule::kSymmetry, id,
          fmt::format("lies {}, which its SYMMETRY forbids", orientation_name(orientation)));
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> edge_types(InstanceId id, bool right) const {
    const MasterDetail& detail = chip_.detail_of(id);
    return right != mirrors_x(findings_.poses[id].orientation) ? detail.right_edges
                                                               : detail.left_edges;
  }

  // In each row that the cell lies in, with the next cell to its right.
  void check_neighbours(InstanceId id, const Row& row) {
    const Length reach = std::max(reach_, rows_.forbids_one_site_gaps() ? row.step + 1 : 0);
    const Rect rect = findings_.rect(id);
    for (Length y = rect.y0; reach > 0 && y < rect.y1; y += lowest_) {
      std::pair<Length, InstanceId> next = {reach, kNone};
      findings_.any_instance({rect.x1, y, rect.x1 + reach, y + 1},
                             [&](InstanceId other, const Rect& part) {
                               next = std::min(next, {part.x0 - rect.x1, other});
                               return part.x0 <= rect.x1;
                             });
      const auto [gap, other] = next;
      if (other == kNone || gap < 0 || !is_cell(findings_.kind(other))) continue;
      if (!edges_may_face(chip_.library, edge_types(id, true), edge_types(other, false), gap))
        findings_.add(Rule::kEdgeSpacing, id, "is closer than the table of edge spacings allows to",
                      other);
      if (gap == row.step && rows_.forbids_one_site_gaps())
        findings_.add(Rule::kOneSiteGap, id,
                      "leaves a gap of one site, which no master can fill, to", other);
    }
  }

  Findings& findings_;
  const Chip& chip_;
  RowIndex rows_;
  Rect core_;
  Length lowest_ = chip_.row_height();
  std::vector<std::vector<std::uint32_t>> kinds_;  // By master of a LEF.
  Length reach_ = 0;                               // Of the edge spacings.
};

}  // namespace

void check_cells(Findings& findings) {
  CellCheck cells(findings);
  for (InstanceId id = 0; id < findings.chip.instance_count(); ++id) {
    if (is_cell(findings.kind(id)) && findings.is_placed(id)) cells.check(id);
  }
}

}  // namespace wireloom::chip
