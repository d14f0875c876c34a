#pragma once

#include "wireloom/base/output_file.h"
#include "wireloom/route/layer_stack.h"
#include "wireloom/route/routes.h"

namespace wireloom::route {

/// Writes the route guides of ISPD 2018, which OpenROAD's read_guides takes: for each net the
/// gcells that its wires and vias touch on each layer.
void write_guides(OutputFile& out, const chip::Chip& chip, const LayerStack& stack,
                  const Routes& routes, int threads = 1);

}  // namespace wireloom::route
