#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/netlist/floorplan.h"

// The floorplan file, described in wireloom-floorplan(5).

namespace wireloom::formats {

constexpr int kFloorplanVersion = 1;

/// A comment near the top, by which a reader notices a file that was cut off before its nets.
constexpr std::string_view kNetsFollow = "# The nets come last.";

/// The nets are nearly all of a file, and only a cell placer needs them.
enum class FloorplanNets : std::uint8_t { kRead, kSkip };

Floorplan read_floorplan(InputFile file, FloorplanNets nets = FloorplanNets::kRead);

void write_floorplan(OutputFile& out, const Floorplan& floorplan);

}  // namespace wireloom::formats
