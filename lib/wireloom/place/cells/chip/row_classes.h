#pragma once

#include <span>
#include <vector>

#include "wireloom/chip/row_index.h"
#include "wireloom/place/chip_model.h"

namespace wireloom::place {

/// Cells that may lie in just the same places, and so can be legalised together.
struct RowClass {
  std::uint32_t region;  ///< That holds them, or kNone.
  /// As high as the cells, and the way up that they must lie. Those of tall cells stand for several
  /// of the chip's rows.
  std::vector<chip::Row> rows;
  std::vector<InstanceId> cells = {};
};

/// The region that must hold the cell, or kNone.
std::uint32_t binding_region(const Chip& chip, InstanceId id);

/// Those with the least choice come first: the members of regions, and then the taller cells.
std::vector<RowClass> row_classes(const Chip& chip, const chip::RowIndex& index,
                                  std::span<const InstanceId> cells);

}  // namespace wireloom::place
