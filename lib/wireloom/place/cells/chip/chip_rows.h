#pragma once

#include <optional>
#include <string>

#include "wireloom/place/cells/chip/cell_room.h"
#include "wireloom/place/cells/rows/detailed_placer.h"

namespace wireloom::place {

struct RowOptions {
  DetailOptions detail;
  bool mirror = true;  ///< Whether cells may be mirrored left to right.
  /// Pushes cells that share their rows with others to the left, which leaves no scraps of room.
  bool compact = false;
};

/// Puts the `cells` on legal sites near where they are in `placement`, and shortens `nets`. Returns
/// what stood in the way if that fails; some cells may have moved then.
std::optional<std::string> put_in_rows(const Chip& chip, const chip::RowIndex& index, CellRoom room,
                                       std::span<const InstanceId> cells, const PinNets& nets,
                                       const RowOptions& options, Placement& placement,
                                       Monitor& monitor);

}  // namespace wireloom::place
