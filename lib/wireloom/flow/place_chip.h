#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/flow/inputs.h"
#include "wireloom/flow/outputs.h"
#include "wireloom/flow/placer/placer.h"

namespace wireloom::flow {

struct PlaceChipOptions {
  ReadOptions read;
  PlacerOptions placer;  ///< Its dropped nets are found from the patterns below.
  std::vector<std::string> drop_nets;
  bool drop_clocks = false;
  bool drop_soft_blockages = false;
  std::optional<std::string> keep;  ///< An earlier DEF.

  std::string output = "-";
  std::optional<OutputFormat> to;
  std::optional<std::string> candidates;  ///< A folder for the finalists, and a page of them.
  bool allow_illegal = false;             ///< Faults among what is fixed.
  bool keep_movable = false;
  bool exact = false;
};

/// Reads a design, places it and writes it, but only if the result is legal. `figures` gets those
/// of the result.
void place_chip(PlaceChipOptions options, Json& figures, Monitor& monitor = Monitor::silent());

/// The same for a design that has been read `for_timing`, with no output.
Poses place_inputs(Inputs inputs, PlaceChipOptions options, Json& figures,
                   Monitor& monitor = Monitor::silent());

}  // namespace wireloom::flow
