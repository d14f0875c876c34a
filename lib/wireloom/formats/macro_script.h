#pragma once

#include <span>
#include <string>

#include "wireloom/base/output_file.h"
#include "wireloom/formats/chip_names.h"

// Scripts that put placed macros where they are, in microns on the die.

namespace wireloom::formats {

struct ScriptContent {
  std::vector<InstanceId> macros;
  std::vector<PortId> ports = {};  ///< They must have shapes.
};

/// `exact` keeps OpenROAD from snapping once more; its older versions lack that flag.
void write_openroad_tcl(OutputFile& out, const Chip& chip, const Poses& poses,
                        const ScriptContent& content, bool exact);

void write_innovus_tcl(OutputFile& out, const Chip& chip, const Poses& poses,
                       const ScriptContent& content);

/// OpenLane 1's macro placement file: "name x y orientation".
void write_openlane_placement(OutputFile& out, const Chip& chip, const Poses& poses,
                              std::span<const InstanceId> macros);

/// A JSON object with the key MACROS, as in LibreLane's configuration.
void write_librelane_macros(OutputFile& out, const Chip& chip, const Poses& poses,
                            std::span<const InstanceId> macros);

/// OpenROAD's name for it, such as "MX", or DEF's.
std::optional<Orientation> parse_openroad_orientation(std::string_view name);

/// One word of Tcl whose value is `text`, whatever that holds.
std::string tcl_word(std::string_view text);

}  // namespace wireloom::formats
