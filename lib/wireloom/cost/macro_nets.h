#pragma once

#include "wireloom/netlist/floorplan.h"

namespace wireloom::cost {

/// The nets with only the pins of hard macros and ports. Their wirelength_um() is the macro-only
/// wirelength, by which MaskPlace and its successors judge a placement.
PinNets macro_nets(const Netlist& netlist);

}  // namespace wireloom::cost
