#include "wireloom/chip/pin_sides.h"

namespace wireloom::chip {

std::array<int, 4> pins_by_side(const Library& library, MasterId master) {
  const Xy half = library.masters[master].size.half();
  std::array<int, 4> counts{};
  for (const MasterPin& pin : library.pins_of(master)) {
    if (pin.supply()) continue;
    const Length across = half.x - std::abs(pin.offset.x);
    const Length up = half.y - std::abs(pin.offset.y);
    // In a corner, a wire leaves along its layer.
    const bool sideways =
        across == up && pin.layer ? !library.layers[*pin.layer].vertical : across <= up;
    ++counts[sideways ? (pin.offset.x < 0 ? 0 : 2) : (pin.offset.y < 0 ? 1 : 3)];
  }
  return counts;
}

Halo on_pin_sides(const Library& library, MasterId master, const Halo& halo) {
  const auto [left, bottom, right, top] = pins_by_side(library, master);
  return {left > 0 ? halo.left : 0, bottom > 0 ? halo.bottom : 0, right > 0 ? halo.right : 0,
          top > 0 ? halo.top : 0};
}

}  // namespace wireloom::chip
