#include "wireloom/netlist/settings.h"

#include <algorithm>
#include <cmath>

namespace wireloom {
namespace {

// A .plc repeats the blockages of its netlist, perhaps rounded or at another rate.
std::vector<Blockage> joined(const std::vector<Blockage>& first,
                             const std::vector<Blockage>& more) {
  constexpr double kRoundingUm = 2e-3;
  std::vector<Blockage> all = first;
  for (const Blockage& one : more) {
    const auto same = [&](const Blockage& other) {
      return contains(one.box_um.grown(kRoundingUm), other.box_um) &&
             contains(other.box_um.grown(kRoundingUm), one.box_um);
    };
    if (std::ranges::none_of(first, same)) all.push_back(one);
  }
  return all;
}

}  // namespace

void apply_circuit_training(const StatedSettings& flags, Settings& settings) {
  namespace ct = circuit_training;
  settings.routes = flags.routes.value_or(ct::kRoutes);
  settings.macro_routes = flags.macro_routes.value_or(ct::kMacroRoutes);
  settings.smoothing = flags.smoothing.value_or(ct::kSmoothing);
  settings.square_soft_macros = true;
  const double cell_um =
      2 * ct::kTracksPerCongestionCell / (settings.routes.horizontal + settings.routes.vertical);
  const auto cells = [&](double um) {
    return static_cast<int>(std::clamp<double>(um / cell_um, 1, kMaxGridSide));
  };
  settings.congestion_grid = flags.congestion_grid.value_or(
      GridSize{cells(settings.canvas_um.width), cells(settings.canvas_um.height)});
}

Settings resolve_settings(const Netlist& netlist, const StatedSettings& flags,
                          const StatedSettings& plc, const StatedSettings& netlist_header) {
  const auto resolve = [&](auto& setting, auto member) {
    for (const StatedSettings* source : {&netlist_header, &plc, &flags}) {
      if (source->*member) setting = *(source->*member);
    }
  };
  constexpr double kDefaultUtilisation = 0.6;
  const double side =
      std::max(kMinCanvasUm, std::sqrt(total_area_um2(netlist) / kDefaultUtilisation));

  Settings settings;
  settings.canvas_um = {side, side};
  resolve(settings.canvas_um, &StatedSettings::canvas_um);
  resolve(settings.grid, &StatedSettings::grid);
  settings.congestion_grid = settings.grid;
  resolve(settings.congestion_grid, &StatedSettings::congestion_grid);
  resolve(settings.routes, &StatedSettings::routes);
  resolve(settings.macro_routes, &StatedSettings::macro_routes);
  resolve(settings.smoothing, &StatedSettings::smoothing);
  resolve(settings.overlap_threshold, &StatedSettings::overlap_threshold);
  resolve(settings.project, &StatedSettings::project);
  resolve(settings.block, &StatedSettings::block);
  settings.origin = plc.origin ? plc.origin : netlist_header.origin;
  settings.blockages =
      flags.blockages.value_or(joined(netlist_header.blockages.value_or(std::vector<Blockage>()),
                                      plc.blockages.value_or(std::vector<Blockage>())));
  settings.square_soft_macros = flags.square_soft_macros;
  settings.off_canvas = flags.off_canvas;
  if (flags.circuit_training) apply_circuit_training(flags, settings);
  return settings;
}

const char* blockage_fault(const Blockage& blockage) {
  const Box& box = blockage.box_um;
  if (box.x1 < box.x0 || box.y1 < box.y0) {
    return "a blockage needs its lower left corner first, then its upper right";
  }
  if (!contains(Box{}.grown(kMaxMagnitude), box)) return "a blockage's corners must be within 1e12";
  if (blockage.rate < 0 || blockage.rate > 1) return "a blockage's rate must be from 0 to 1";
  return nullptr;
}

Size footprint_um(const Netlist& netlist, const Settings& settings, NodeId node) {
  const Size size = netlist.size_um[node];
  if (!settings.square_soft_macros || netlist.kind[node] != NodeKind::kSoftMacro) return size;
  const double side = std::sqrt(size.area());
  return {side, side};
}

}  // namespace wireloom
