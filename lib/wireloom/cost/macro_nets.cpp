#include "wireloom/cost/macro_nets.h"

namespace wireloom::cost {

PinNets macro_nets(const Netlist& netlist) {
  PinNets nets;
  for (NetId net = 0; net < netlist.net_count(); ++net) {
    for (const NodeId pin : netlist.net(net)) {
      const NodeKind kind = netlist.kind[netlist.owner[pin]];
      if (kind == NodeKind::kHardMacro || kind == NodeKind::kPort)
        nets.add_pin(netlist.owner[pin], netlist.offset_um[pin]);
    }
    nets.end_net(netlist.net_weight[net]);
  }
  return nets;
}

}  // namespace wireloom::cost
