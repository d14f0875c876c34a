#pragma once

#include <span>
#include <vector>

#include "wireloom/route/capacity.h"
#include "wireloom/route/congestion.h"
#include "wireloom/route/planar.h"
#include "wireloom/route/routes.h"

namespace wireloom::route {

struct LayerAssignment {
  Routes routes;
  std::vector<Totals> layers;  ///< By level.
};

/// Puts the planar routes on layers with few vias, short nets first. No layer overflows on an edge
/// while another has room there, so the overflow is that of the planar routes.
LayerAssignment assign_layers(const chip::Chip& chip, const chip::Poses& poses,
                              const LayerStack& stack, const PinTable& pins,
                              const Capacities& capacities, std::span<const PlanarRoute> planar,
                              int threads);

/// For an estimate: on each edge the demand fills the layers from the bottom up.
std::vector<Totals> fill_layers(const LayerStack& stack, const Capacities& capacities,
                                std::span<const float> demand);

}  // namespace wireloom::route
