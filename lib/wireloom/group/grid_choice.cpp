#include "wireloom/group/grid_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "wireloom/base/text.h"
#include "wireloom/base/threads.h"
#include "wireloom/cost/legality.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::group {
namespace {

using cost::kToleranceUm;

struct Macro {
  NodeId node;
  Size size_um;
};

struct Packing {
  Size canvas_um;
  std::vector<Blockage> obstacles;
  std::vector<Macro> by_falling_area;
  std::vector<double> widths_um;  // In node order.
  std::vector<double> heights_um;
};

struct Trial {
  GridSize grid;
  std::size_t packed = 0;
  double metric = 0;
};

Packing packing_of(const Design& design) {
  Packing packing{design.settings.canvas_um, design.settings.blockages, {}, {}, {}};
  const Netlist& netlist = design.netlist;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] != NodeKind::kHardMacro) continue;
    if (design.placement.fixed[node] != 0 && design.placement.is_placed(node)) {
      packing.obstacles.push_back({box_um(netlist, design.placement, node), 1});
      continue;
    }
    const Size size = netlist.size_um[node];
    packing.by_falling_area.push_back({node, size});
    packing.widths_um.push_back(size.width);
    packing.heights_um.push_back(size.height);
  }
  std::ranges::sort(packing.by_falling_area, {}, [](const Macro& macro) {
    return std::pair(-macro.size_um.area(), macro.node);
  });
  return packing;
}

// The half-open range of cells whose centres lie between the two ends.
std::pair<int, int> centres_between(const GridAxis& axis, double low_um, double high_um) {
  const auto clamped = [&](double index) {
    return static_cast<int>(std::clamp(index, 0.0, static_cast<double>(axis.count)));
  };
  const int begin = clamped(std::ceil(low_um / axis.pitch_um - 0.5));
  return {begin, std::max(begin, clamped(std::floor(high_um / axis.pitch_um + 0.5)))};
}

// Sets `value` for the cells whose centres lie in the box.
void paint(std::string& mask, const Grid& grid, const Box& box_um, char value) {
  const auto [first_column, end_column] = centres_between(grid.x, box_um.x0, box_um.x1);
  const auto [first_row, end_row] = centres_between(grid.y, box_um.y0, box_um.y1);
  for (int row = first_row; row < end_row; ++row) {
    std::fill_n(mask.begin() + row * grid.x.count + first_column, end_column - first_column, value);
  }
}

Box widened(const Box& box_um, double x_um, double y_um) {
  return {box_um.x0 - x_um, box_um.y0 - y_um, box_um.x1 + x_um, box_um.y1 + y_um};
}

double empty_share(const Grid& grid, const std::vector<Blockage>& taken) {
  std::vector<double> density(grid.cells());
  for (const Blockage& one : taken) {
    grid.for_each_covered(one.box_um,
                          [&](int cell, double share) { density[cell] += share * one.rate; });
  }
  const auto empty = std::ranges::count_if(density, [](double value) { return value < 1e-5; });
  return static_cast<double>(empty) / grid.cells();
}

Trial try_grid(const Packing& packing, GridSize size) {
  constexpr char kFree = 1;
  const Grid grid(packing.canvas_um, size);
  const Box canvas{0, 0, packing.canvas_um.width, packing.canvas_um.height};
  Trial trial{size};
  std::vector<Blockage> taken = packing.obstacles;
  std::string mask;
  std::optional<Size> mask_size;
  std::size_t painted = 0;
  for (const Macro& macro : packing.by_falling_area) {
    const double reach_x = macro.size_um.width / 2 - kToleranceUm;
    const double reach_y = macro.size_um.height / 2 - kToleranceUm;
    if (mask_size != macro.size_um) {
      mask_size = macro.size_um;
      mask.assign(grid.cells(), 0);
      paint(mask, grid, widened(canvas, -reach_x, -reach_y), kFree);
      painted = 0;
    }
    for (; painted < taken.size(); ++painted) {
      paint(mask, grid, widened(taken[painted].box_um, reach_x, reach_y), 0);
    }
    const std::size_t cell = mask.find(kFree);
    if (cell == std::string::npos) return trial;
    const Point centre{grid.x.centre_um(static_cast<int>(cell) % size.columns),
                       grid.y.centre_um(static_cast<int>(cell) / size.columns)};
    taken.push_back({Box::around(centre, macro.size_um), 1});
    ++trial.packed;
  }
  trial.metric = empty_share(grid, taken) + (1 - line_waste(packing.widths_um, grid.x.pitch_um)) +
                 (1 - line_waste(packing.heights_um, grid.y.pitch_um));
  return trial;
}

// Never empty: a canvas too oblong for the limits gets one grid of nearly square cells.
std::vector<Trial> allowed_grids(Size canvas_um, const GridOptions& options) {
  std::vector<Trial> trials;
  for (int rows = options.min_side; rows <= options.max_side; ++rows) {
    for (int columns = options.min_side; columns <= options.max_side; ++columns) {
      const GridSize grid{columns, rows};
      const double width = canvas_um.width / columns;
      const double height = canvas_um.height / rows;
      if (grid.cells() >= options.min_cells && grid.cells() <= options.max_cells &&
          std::max(width / height, height / width) <= options.max_aspect_ratio) {
        trials.push_back({grid});
      }
    }
  }
  if (trials.empty()) {
    const double pitch_um = std::sqrt(canvas_um.area() / options.min_cells);
    const auto count = [&](double length_um) {
      return static_cast<int>(std::min<double>(std::ceil(length_um / pitch_um), options.max_side));
    };
    trials.push_back({{count(canvas_um.width), count(canvas_um.height)}});
  }
  return trials;
}

}  // namespace

double line_waste(std::span<const double> sizes_um, double pitch_um) {
  double cells = 0;
  double previous_um = 0;
  double total_um = 0;
  for (const double size_um : sizes_um) {
    const double span = 2 * std::ceil((size_um / pitch_um - 1) / 2) + 1;
    const double piece_um = pitch_um - (span * pitch_um - size_um) / 2;
    cells += piece_um + previous_um <= pitch_um ? span - 1 : span;
    previous_um = piece_um;
    total_um += size_um;
  }
  return 1 - total_um / ((cells + 1) * pitch_um);
}

GridChoice choose_grid(const Design& design, const GridOptions& options, Monitor& monitor) {
  const Packing packing = packing_of(design);
  std::vector<Trial> trials = allowed_grids(packing.canvas_um, options);
  const GridSize smallest =
      std::ranges::min(trials, {}, [](const Trial& trial) { return trial.grid.cells(); }).grid;
  const std::size_t macros = packing.by_falling_area.size();
  if (macros == 0) return {smallest, 0, static_cast<int>(trials.size())};

  parallel_for(trials.size(), options.threads,
               [&](std::size_t i, int) { trials[i] = try_grid(packing, trials[i].grid); });
  const std::size_t most_packed = std::ranges::max(trials, {}, &Trial::packed).packed;
  if (most_packed < macros) {
    const NodeId node = packing.by_falling_area[most_packed].node;
    const Size size = design.netlist.size_um[node];
    monitor.warn(fmt::format(
        "on no grid do the macros pack at cell centres: {} ({:g} x {:g}) finds no room on the "
        "{:g} x {:g} canvas; taking {} x {} cells (see --grid)",
        quote_excerpt(design.netlist.name[node]), size.width, size.height, packing.canvas_um.width,
        packing.canvas_um.height, smallest.columns, smallest.rows));
    return {smallest, 0, 0};
  }

  std::erase_if(trials, [&](const Trial& trial) { return trial.packed < macros; });
  const int packing_grids = static_cast<int>(trials.size());
  const double best_metric = std::ranges::max(trials, {}, &Trial::metric).metric;
  const double least_metric = best_metric - options.tolerance * std::abs(best_metric);
  std::erase_if(trials, [&](const Trial& trial) { return trial.metric < least_metric; });
  const Trial chosen = std::ranges::max(trials, {}, [](const Trial& trial) {
    return std::pair(trial.metric / trial.grid.cells(), trial.metric);
  });
  return {chosen.grid, chosen.metric, packing_grids};
}

}  // namespace wireloom::group
