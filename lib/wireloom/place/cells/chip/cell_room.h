#pragma once

#include <vector>

#include "wireloom/chip/row_index.h"
#include "wireloom/place/cells/rows/row_map.h"
#include "wireloom/place/chip_model.h"

namespace wireloom::place {

/// Of disjoint boxes.
double area_of(std::span<const Box> boxes);

/// Where no cell may lie because of this macro or pad: its outline with its halo.
std::vector<Rect> closed_by(const Chip& chip, InstanceId id, const Pose& pose, bool soft_halos);

/// Sites to leave empty on each side of the master, so that any neighbour keeps the edge spacings.
std::int32_t padding_sites(const Chip& chip, const chip::RowIndex& rows, chip::MasterId master);

/// The sites that macros, fixed cells, blockages and fences leave to the other cells. Borrows its
/// arguments.
class CellRoom {
 public:
  CellRoom(const Chip& chip, const chip::RowIndex& index, const Poses& poses, bool soft_halos);

  /// What is free of `rows` for the members of `region`, which may be kNone.
  [[nodiscard]] RowMap free_sites(std::span<const chip::Row> rows, std::uint32_t region) const;

  /// The same as disjoint boxes, over the rows of all kinds.
  [[nodiscard]] std::vector<Box> boxes_um(std::uint32_t region) const;

  /// Closes the sites under a cell that has found its place.
  void add_cell(const Box& box_um) { cells_um_.push_back(box_um); }

 private:
  void thin_out(const Rect& rect, double density);
  void avoid_one_site_gaps(RowMap& map) const;

  const Chip& chip_;
  const chip::RowIndex& index_;
  std::vector<Box> closed_um_;
  std::vector<Box> cells_um_;
};

}  // namespace wireloom::place
