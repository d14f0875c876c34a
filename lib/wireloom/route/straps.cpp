#include "wireloom/route/straps.h"

#include <array>
#include <map>

#include "wireloom/route/pin_table.h"

namespace wireloom::route {
namespace {

// The wires of ground and of power on one layer.
using SupplyWires = std::array<std::vector<chip::Rect>, 2>;

void add_rails(const chip::Chip& chip, const chip::Straps& straps, SupplyWires& wires) {
  for (const chip::Row& row : chip.rows) {
    const chip::Rect rect = row.rect();
    const int bottom = mirrors_y(row.orientation) ? 1 : 0;
    const chip::Xy half = {0, straps.width / 2};
    wires[bottom].push_back(chip::Rect{rect.x0, rect.y0, rect.x1, rect.y0}.grown(half));
    wires[1 - bottom].push_back(chip::Rect{rect.x0, rect.y1, rect.x1, rect.y1}.grown(half));
  }
  for (std::vector<chip::Rect>& rails : wires) {
    std::ranges::sort(rails);
    rails.erase(std::ranges::unique(rails).begin(), rails.end());
  }
}

void add_straps(const chip::Rect& area, const chip::Straps& straps, const chip::Layer& layer,
                SupplyWires& wires) {
  // Straps that touch are one plate, however fine their pitch.
  if (straps.pitch <= 2 * std::max(straps.width, layer.pitch / 2)) return wires[0].push_back(area);
  const chip::Length end = layer.vertical ? area.x1 : area.y1;
  for (const int supply : {0, 1}) {
    chip::Length low = (layer.vertical ? area.x0 : area.y0) + straps.offset - straps.width / 2 +
                       supply * (straps.width + straps.spacing);
    for (; low + straps.width <= end; low += straps.pitch) {
      wires[supply].push_back(layer.vertical
                                  ? chip::Rect{low, area.y0, low + straps.width, area.y1}
                                  : chip::Rect{area.x0, low, area.x1, low + straps.width});
    }
  }
}

// Where wires of one supply cross, vias fill the layers between them.
void add_via_stacks(const SupplyWires& lower, const SupplyWires& upper,
                    std::span<const chip::LayerId> between, std::vector<chip::Shape>& shapes) {
  for (int supply = 0; supply < 2 && !between.empty(); ++supply) {
    for (const chip::Rect& a : lower[supply]) {
      for (const chip::Rect& b : upper[supply]) {
        if (!overlap(a, b)) continue;
        for (const chip::LayerId layer : between) shapes.push_back({layer, intersection(a, b)});
      }
    }
  }
}

// The core's grid, or that over one macro.
void add_grid(const chip::Chip& chip, const chip::Rect& area, bool over_macro,
              std::vector<chip::Shape>& shapes) {
  const std::vector<chip::LayerId> layers = chip.library.routing_layers();
  std::map<int, SupplyWires> by_level;
  for (const chip::Straps& straps : chip.settings.straps) {
    const chip::Layer& layer = chip.library.layers[straps.layer];
    if (straps.over_macros != over_macro || layer.level < 0) continue;
    if (!straps.follows_rails) {
      add_straps(area, straps, layer, by_level[layer.level]);
    } else if (!over_macro) {
      add_rails(chip, straps, by_level[layer.level]);
    }
  }
  for (auto own = by_level.begin(); own != by_level.end(); ++own) {
    const auto& [level, wires] = *own;
    for (const std::vector<chip::Rect>& rects : wires) {
      for (const chip::Rect& rect : rects) shapes.push_back({layers[level], rect});
    }
    if (const auto above = std::next(own); above != by_level.end()) {
      add_via_stacks(wires, above->second,
                     std::span(layers).subspan(level + 1, above->first - level - 1), shapes);
    }
  }
}

}  // namespace

std::vector<chip::Shape> planned_power_grid(const chip::Chip& chip, const chip::Poses& poses) {
  std::vector<chip::Shape> shapes;
  if (chip.settings.straps.empty()) return shapes;
  add_grid(chip, intersection(chip.core(), chip.die), false, shapes);
  for (chip::InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (is_routed_as_macro(chip.library, chip.masters[id]) && has_position(poses[id].status))
      add_grid(chip, intersection(chip.rect(id, poses[id]), chip.die), true, shapes);
  }
  return shapes;
}

}  // namespace wireloom::route
