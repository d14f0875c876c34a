#pragma once

#include <map>
#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::chip {

/// By layer, where no signal pin may lie: supply wires, supply pins and routing blockages.
inline std::map<LayerId, std::vector<Rect>> taken_metal(const Chip& chip, const Poses& poses) {
  std::map<LayerId, std::vector<Rect>> taken;
  const auto take = [&](const Shape& shape) { taken[shape.layer].push_back(shape.rect); };
  std::ranges::for_each(chip.supply_ports, take);
  for (const SupplyNet& net : chip.supplies) std::ranges::for_each(net.wires, take);
  for (const Blockage& blockage : chip.blockages) {
    if (blockage.kind == Blockage::Kind::kRouting)
      take({blockage.layer, chip.rect(blockage, poses)});
  }
  return taken;
}

}  // namespace wireloom::chip
