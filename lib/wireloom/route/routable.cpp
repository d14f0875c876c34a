#include "wireloom/route/routable.h"

#include <set>

#include "wireloom/base/tally.h"

namespace wireloom::route {
namespace {

// A pin may stick out of the die, so only what is a gcell beyond it counts.
void require_on_die(const Router& router, const chip::Poses& poses) {
  const chip::Chip& chip = router.chip();
  const chip::Rect reach = chip.die.grown(chip::Xy{router.grid().side, router.grid().side});
  Tally pins;
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    if (chip.nets[net].size() < 2) continue;
    for (const chip::Connection end : chip.nets[net]) {
      const std::optional<Access> access = router.pins().access(end, poses);
      if (access && hull(reach, chip::Rect::at(access->point)) != reach)
        pins.add(chip.plain_name(end));
    }
  }
  if (pins.count() == 0) return;
  throw InputError({chip.file},
                   fmt::format("cannot route with {} outside the die, {} um: {}",
                               counted(pins.count(), "pin"), describe(chip.die), pins.names()));
}

void require_defined_layers(const chip::Chip& chip, const chip::Poses& poses) {
  const auto require = [&](chip::LayerId layer, std::string_view section) {
    if (chip.library.layers[layer].is_defined) return;
    throw InputError({chip.file},
                     fmt::format("no LEF defines the layer {} of {}",
                                 quote_excerpt(chip.library.layer_names[layer]), section));
  };
  for (const chip::Tracks& tracks : chip.tracks) require(tracks.layer, "TRACKS");
  for (const chip::Blockage& blockage : chip.blockages) {
    if (blockage.kind == chip::Blockage::Kind::kRouting) require(blockage.layer, "BLOCKAGES");
  }
  for (const chip::SupplyNet& supply : chip.supplies) {
    for (const chip::Shape& wire : supply.wires) require(wire.layer, "a supply net");
  }
  for (const chip::PortPose& port : poses.ports) {
    for (const chip::Shape& shape : port.shapes) require(shape.layer, "PINS");
  }
}

// Wells and implants are often left out of a technology LEF, so this is no error.
void warn_of_undefined_layers(const chip::Chip& chip, Monitor& monitor) {
  const chip::Library& library = chip.library;
  std::set<chip::LayerId> undefined;
  const auto look_at = [&](std::span<const chip::Shape> shapes) {
    for (const chip::Shape& shape : shapes) {
      if (!library.layers[shape.layer].is_defined) undefined.insert(shape.layer);
    }
  };
  for (const chip::MasterId master : std::set(chip.masters.begin(), chip.masters.end())) {
    look_at(library.detail(master).obstructions);
    for (const chip::MasterPin& pin : library.pins_of(master)) look_at(library.shapes_of(pin));
  }
  Tally layers;
  for (const chip::LayerId layer : undefined) layers.add(library.layer_names[layer]);
  layers.warn(monitor, chip.file, "layer",
              "that no LEF defines, on which the masters' pins and obstructions take no tracks");
}

}  // namespace

void require_routable(const Router& router, const chip::Poses& poses, Monitor& monitor) {
  require_placed(router.chip(), poses);
  require_on_die(router, poses);
  require_defined_layers(router.chip(), poses);
  warn_of_undefined_layers(router.chip(), monitor);
}

}  // namespace wireloom::route
