#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/flow/inputs.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/view/scene.h"

// Reads what plc-view draws.

namespace wireloom::flow {

struct SceneOptions {
  /// Its paths are a real design's files, or else a netlist and its placements. Its rules hold for
  /// both.
  ReadOptions read;
  std::optional<std::string> netlist;
  formats::DesignSource source;  ///< But for its netlist.
  cost::Weights weights;
  bool buffered = false;  ///< Time a real design as timing::Mode::kBuffered.
};

/// Of the chip as it lies, with its routes and timing paths if it can have them.
view::Scene real_scene(std::string title, const Inputs& inputs, bool buffered, int threads,
                       Monitor& monitor);

/// One for each placement.
std::vector<view::Scene> load_scenes(SceneOptions options, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::flow
