#pragma once

#include <optional>
#include <string>

#include "wireloom/formats/netlist_file.h"
#include "wireloom/formats/plc.h"

namespace wireloom::formats {

/// Where a design comes from, and what the user's flags say about it.
struct DesignSource {
  std::string netlist = "-";
  std::optional<std::string> plc;  ///< Without one, the .plc in the netlist's stream, if any.
  StatedSettings flags;
  bool ignore_plc_orientation = false;
  bool allow_cut_off = false;  ///< For a caller that looks at Layout::cut_off.
};

/// What a .plc makes of a netlist.
struct Layout {
  Placement placement;
  Settings settings;
  bool cut_off = false;  ///< The header counts nodes that have no row.
};

/// Reads the placement at `path`: a .plc, or a stream of `netlist` followed by a .plc.
PlcFile read_plc_for(const NetlistFile& netlist, const std::string& path, Monitor& monitor);
PlcFile read_plc_for(const NetlistFile& netlist, InputFile file);

/// `plc` may be empty. Of `source` only the flags are used.
Layout resolve_layout(const NetlistFile& netlist, const PlcFile& plc, const DesignSource& source,
                      Monitor& monitor);

Design load_design(const DesignSource& source, Monitor& monitor = Monitor::silent());

/// A netlist and its placement as one stream, for a pipe: the text netlist, then the .plc.
void write_design_stream(OutputFile& out, const Design& design, const PlcNotes& notes = {});

}  // namespace wireloom::formats
