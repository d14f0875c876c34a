#pragma once

#include <span>
#include <string>

#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"
#include "wireloom/route/hot_spots.h"

namespace wireloom::route {

constexpr int kFiguresVersion = 1;

/// "rudy", "l" or "full".
std::string_view depth_name(Depth depth);

/// What chip-route(1) lists for --json.
Json route_figures(const Router& router, const Result& result, std::span<const HotSpot> spots);

/// A row for each layer that is routed on, and one for the total.
void write_layer_table(OutputFile& out, const Router& router, const Result& result);

/// The verdict and the main figures, on one line.
std::string summary(const Result& result);

}  // namespace wireloom::route
