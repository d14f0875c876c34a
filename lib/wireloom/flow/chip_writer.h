#pragma once

#include "wireloom/base/outputs.h"
#include "wireloom/flow/inputs.h"
#include "wireloom/flow/outputs.h"
#include "wireloom/formats/macro_script.h"

// Writes a placement of a real design in the format of a flow.

namespace wireloom::flow {

constexpr bool is_script(OutputFormat format) {
  return format == OutputFormat::kOpenRoad || format == OutputFormat::kInnovus ||
         format == OutputFormat::kOpenLane || format == OutputFormat::kLibreLane;
}

/// The chip must be from a LEF. Its own DEF is copied with the changes, if it has one.
void write_placed_def(OutputFile& out, Inputs& inputs, const Poses& poses,
                      formats::DefContent content, Monitor& monitor);

/// The chip's own .pl is copied with the changes, if it has one.
void write_placed_pl(OutputFile& out, Inputs& inputs, const Poses& poses, double scale);

/// What a script in that format must place, once `macros`, which are ascending, have been moved.
formats::ScriptContent script_content(const Chip& chip, const Poses& poses,
                                      std::span<const InstanceId> macros, OutputFormat format);

/// `exact` keeps OpenROAD from snapping the macros again.
void write_script(OutputFile& out, OutputFormat format, const Chip& chip, const Poses& poses,
                  const formats::ScriptContent& content, bool exact);

}  // namespace wireloom::flow
