#pragma once

#include "wireloom/flow/chip_names.h"
#include "wireloom/formats/lefdef/def.h"

namespace wireloom::flow {

/// Gives `chip`, read from Verilog, the floorplan and the positions of `def`, which has lent it its
/// library. Renumbers `text` to the instances of `chip`.
void adopt_floorplan(Chip& chip, Chip def, formats::DefText& text, Monitor& monitor);

}  // namespace wireloom::flow
