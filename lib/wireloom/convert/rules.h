#pragma once

#include "wireloom/base/monitor.h"
#include "wireloom/convert/chip_names.h"
#include "wireloom/netlist/floorplan.h"

namespace wireloom::convert {

/// Adds the constraints of a floorplan file to the chip's own. The file counts from the corner of
/// its canvas, which is that of the core unless it says otherwise.
void add_rules(Chip& chip, const Floorplan& floorplan, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::convert
