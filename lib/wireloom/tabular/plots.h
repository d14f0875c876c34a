#pragma once

#include <span>
#include <string>

#include "wireloom/tabular/cpu/roofs.h"
#include "wireloom/tabular/learn.h"

namespace wireloom::tabular {

/// An SVG of each phase's time, and of the speed-up, against the cores.
std::string scaling_plot(std::span<const Run> runs);

/// A run on the CPU, in the terms of a roofline.
struct RooflinePoint {
  double operations_per_byte;  ///< Of the bytes that an update loads and stores, from any level.
  double operations_per_s;
};

RooflinePoint place_on_roofline(const Problem& problem, const Run& run);

std::string roofline_plot(const Roofs& roofs, RooflinePoint point, int threads);

}  // namespace wireloom::tabular
