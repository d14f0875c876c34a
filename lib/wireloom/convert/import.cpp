#include "wireloom/convert/import.h"

#include <set>

#include "wireloom/base/numbers.h"
#include "wireloom/chip/core_outline.h"

namespace wireloom::convert {
namespace {

// As Circuit Training tells them apart.
double rate_of(const chip::Blockage& blockage) {
  switch (blockage.kind) {
    case chip::Blockage::Kind::kOutsideDie: return 1;
    case chip::Blockage::Kind::kPartial:
      return std::min(kHardRate, to_um(from_um(1 - blockage.density)));
    case chip::Blockage::Kind::kSoft:
    case chip::Blockage::Kind::kMacrosOnly: return kSoftRate;
    default: return kHardRate;
  }
}

std::vector<Blockage> blockages_of(const Chip& chip, const Rect& canvas,
                                   const ImportOptions& options) {
  std::vector<Blockage> blockages;
  const auto add = [&](const Rect& rect, double rate) {
    if (overlap(rect, canvas))
      blockages.push_back({to_um(intersection(rect, canvas).moved(Xy{} - canvas.low())), rate});
  };
  for (const chip::Blockage& blockage : chip.blockages) {
    const bool moves = blockage.instance && !is_fixed(chip.poses[*blockage.instance].status);
    if (!moves && blockage.kind != chip::Blockage::Kind::kRouting &&
        (blockage.is_hard() || !options.drop_soft_blockages))
      add(blockage.rect, rate_of(blockage));
  }
  const Rect core = chip.core();
  for (const Rect& margin :
       {Rect{canvas.x0, canvas.y0, canvas.x1, core.y0},
        Rect{canvas.x0, core.y1, canvas.x1, canvas.y1}, Rect{canvas.x0, core.y0, core.x0, core.y1},
        Rect{core.x1, core.y0, canvas.x1, core.y1}}) {
    add(margin, kHardRate);
  }
  // In a die that is no rectangle, the margin also runs along the notches.
  const std::vector<Rect> die = die_rects(chip);
  if (die.size() == 1) return blockages;
  std::vector<Rect> closed = complement(chip.die, die);
  std::ranges::copy(chip::CoreOutline(chip).room(), std::back_inserter(closed));
  for (const Rect& margin : complement(core, closed)) add(margin, kHardRate);
  return blockages;
}

// The lowest layer belongs to the cells' own wiring.
void set_routes(const Chip& chip, Settings& settings) {
  const chip::Library& library = chip.library;
  std::set<std::uint32_t> macro_masters;
  for (std::uint32_t id = 0; !library.details.empty() && id < chip.instance_count(); ++id) {
    if (is_block(chip.master_of(id).kind)) macro_masters.insert(chip.masters[id]);
  }
  std::set<std::uint32_t> obstructed;
  for (const std::uint32_t master : macro_masters) {
    for (const chip::Shape& shape : library.details[master].obstructions)
      obstructed.insert(shape.layer);
  }
  Routes all;
  Routes by_macros;
  for (const std::uint32_t id : library.routing_layers()) {
    const chip::Layer& layer = library.layers[id];
    if (layer.level == 0 || layer.pitch <= 0) continue;
    (layer.vertical ? all.vertical : all.horizontal) += 1 / to_um(layer.pitch);
    if (obstructed.contains(id))
      (layer.vertical ? by_macros.vertical : by_macros.horizontal) += 1 / to_um(layer.pitch);
  }
  const auto in_thousandths = [](Routes routes) {
    return Routes{std::round(routes.horizontal * 1e3) / 1e3,
                  std::round(routes.vertical * 1e3) / 1e3};
  };
  all = in_thousandths(all);
  if (all.horizontal == 0 || all.vertical == 0) return;
  settings.routes = all;
  settings.macro_routes = in_thousandths(by_macros);
}

std::string block_name(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c) && c != '-'; },
      '_');
  return name;
}

void set_settings(const Chip& chip, const Rect& canvas, const ImportOptions& options,
                  Design& design) {
  Settings& settings = design.settings;
  const StatedSettings& flags = options.settings;
  set_routes(chip, settings);
  settings.routes = flags.routes.value_or(settings.routes);
  settings.macro_routes = flags.macro_routes.value_or(settings.macro_routes);
  settings.smoothing = flags.smoothing.value_or(settings.smoothing);
  settings.blockages = flags.blockages ? *flags.blockages : blockages_of(chip, canvas, options);
  if (!chip.name.empty()) settings.block = block_name(chip.name);
  settings.grid = flags.grid ? *flags.grid : options.choose_grid(design);
  settings.congestion_grid = flags.congestion_grid.value_or(settings.grid);
  settings.square_soft_macros = flags.square_soft_macros;
  settings.off_canvas = flags.off_canvas;
  if (flags.circuit_training) apply_circuit_training(flags, settings);
}

void check_macros(const Chip& chip, const Design& design, Monitor& monitor) {
  const Size canvas = design.settings.canvas_um;
  std::size_t fixed = 0;
  std::size_t movable = 0;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    if (design.netlist.kind[node] != NodeKind::kHardMacro) continue;
    ++(design.placement.fixed[node] != 0 ? fixed : movable);
    const Size size = design.netlist.size_um[node];
    if (design.placement.fixed[node] != 0 ||
        (size.width <= canvas.width && size.height <= canvas.height))
      continue;
    throw InputError({chip.file},
                     fmt::format("macro {} ({} x {}) is larger than the canvas ({} x {})",
                                 quote_excerpt(design.netlist.name[node]), size.width, size.height,
                                 canvas.width, canvas.height));
  }
  if (fixed > 0 && movable == 0) {
    monitor.warn(
        at_location({chip.file}, "every macro is fixed; --free '*' lets a placer move them"));
  }
}

void warn_of_ports(const Chip& chip, const Nodes& nodes, Monitor& monitor) {
  Tally unplaced;
  for (NodeId node = 0; node < nodes.port_offset_um.size(); ++node) {
    if (!nodes.port_offset_um[node]) unplaced.add(nodes.design.netlist.name[node]);
  }
  unplaced.warn(monitor, chip.file, "unplaced port", "spread around the edge");
}

}  // namespace

Rect canvas_of(const Chip& chip, CanvasFrom from) {
  const Rect canvas = from == CanvasFrom::kCore ? chip.core() : hull(chip.die, chip.core());
  if (to_um(std::min(canvas.size().x, canvas.size().y)) < kMinCanvasUm) {
    throw InputError({chip.file}, "the design's core has no area");
  }
  return canvas;
}

Import import_chip(const Chip& chip, const ImportOptions& options, Monitor& monitor) {
  if (chip.nets.count() == 0) {
    throw InputError({chip.file},
                     "the design has no nets; if this is a floorplan, add the Verilog");
  }
  const Rect canvas = canvas_of(chip, options.canvas_from);
  Import import{make_nodes(chip, canvas), {}};
  check_macros(chip, import.nodes.design, monitor);
  warn_of_ports(chip, import.nodes, monitor);
  import.nodes.renamed.warn(monitor, chip.file, "node", "renamed to stay apart in the netlist");
  import.nets = add_nets(chip, options, import.nodes, monitor);
  set_settings(chip, canvas, options, import.nodes.design);
  return import;
}

}  // namespace wireloom::convert
