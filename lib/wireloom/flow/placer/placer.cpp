#include "wireloom/flow/placer/placer.h"

#include <fmt/format.h>

#include "wireloom/base/threads.h"
#include "wireloom/flow/placer/stage_monitor.h"
#include "wireloom/place/cells/chip/chip_cells.h"
#include "wireloom/place/macros/chip/macro_search.h"
#include "wireloom/place/pins/pin_placer.h"

namespace wireloom::flow {
using place::tune;

Poses place_all(const Chip& chip, const Start& start, const PlacerOptions& options,
                Monitor& monitor) {
  const Stopwatch clock;
  const place::ChipModel model(chip, start.poses, options.dropped_nets);
  const place::MacroLegaliser legaliser(chip, start.poses, start.macros, options.flip, monitor);
  const auto cluster_of =
      place::cluster_cells(chip, start.poses, model.nets, options.clusters.value_or(2000),
                           options.seed, options.threads);
  const place::ClusteredChip clustered(chip, start.poses, model, model.nets, start.macros,
                                       cluster_of);
  const place::CoarsePlacer coarse(chip, start.poses, clustered, legaliser, options.density);
  if (tune("LOG", 0))
    fmt::print(stderr, "clusters {} nets {} pins {} t={:.1f}\n", clustered.anchor,
               clustered.nets.net_count(), clustered.nets.node.size(), clock.seconds());
  std::vector<place::MacroCandidate> finalists(1);
  if (start.macros.empty()) {
    coarse.evaluate(finalists[0], options.seed);
  } else {
    finalists = search_macros(coarse, {},
                              {static_cast<std::size_t>(40 * options.effort),
                               {},
                               static_cast<std::size_t>(tune("FIN", 4)),
                               options.seed,
                               options.threads},
                              monitor);
  }
  place::ChipCellOptions cells{.effort = options.cell_effort, .mirror = options.mirror};
  cells.global.density = options.density;
  cells.global.seed = options.seed;
  cells.global.threads = options.threads;
  std::vector<Poses> flat(finalists.size());
  std::vector<double> cost(flat.size());
  parallel_for(flat.size(), options.threads, [&](std::size_t i, int) {
    flat[i] = coarse.poses_of(finalists[i]);
    spread_cells(chip, model, cells, flat[i]);
    cost[i] = half_perimeter_um(chip, flat[i]);
    if (tune("LOG", 0))
      fmt::print(stderr, "finalist {} coarse {:.0f} flat {:.0f} t={:.1f}\n", i, finalists[i].cost,
                 cost[i], clock.seconds());
  });
  Poses poses = flat[std::ranges::min_element(cost) - cost.begin()];
  for (const chip::PortId id : clustered.ports) poses.ports[id] = {};
  place::place_pins(chip, poses, place::net_boxes_of_ports(chip, poses));
  if (!options.macros_only) seat_chip_cells(chip, model.nets, cells, poses, monitor);
  for (InstanceId id = 0; options.macros_only && id < chip.instance_count(); ++id) {
    if (place::is_loose_cell(chip, poses, id)) poses[id] = {};
  }
  return poses;
}

}  // namespace wireloom::flow
