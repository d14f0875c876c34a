#pragma once

#include "wireloom/netlist/placement.h"
#include "wireloom/place/cells/rows/row_map.h"

namespace wireloom::place {

struct DetailOptions {
  double effort = 1;   ///< The moves tried are in proportion to it.
  double density = 1;  ///< Cells do not crowd any further beyond this share of the sites.
  std::uint64_t seed = 1;
  int threads = 1;  ///< Has no effect on the result.
};

/// Shortens `nets` by cool annealing of the cells seated in `rows`, in tiles that shift from round
/// to round. The result is legal and no longer than the start, also after a stop request.
/// `size_um` and `may_mirror`, left to right, are by node.
void place_in_detail(std::span<const Size> size_um, std::span<const std::uint8_t> may_mirror,
                     const PinNets& nets, RowMap& rows, Placement& placement,
                     const DetailOptions& options, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::place
