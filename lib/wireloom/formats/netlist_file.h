#pragma once

#include <optional>
#include <span>
#include <string>

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/formats/header.h"
#include "wireloom/formats/plc.h"
#include "wireloom/netlist/design.h"

namespace wireloom::formats {

/// Circuit Training's netlist: a TensorFlow GraphDef, as text or binary.
struct NetlistFile {
  std::string name;
  Netlist netlist;
  Placement placement;  ///< The positions in the netlist itself.
  Header header;
  std::optional<PlcFile> attached;  ///< A .plc that follows the text in the same stream.

  // Of the nets as the file lists them, with repeated sinks.
  std::size_t listed_pins = 0;
  std::size_t largest_listed_net = 0;
};

/// `paths` is one path, or the parts of one netlist separated by commas.
NetlistFile read_netlist(const std::string& paths, Monitor& monitor = Monitor::silent());
NetlistFile read_netlist(InputFile file);

/// Whether the file begins like a netlist of either form. Consumes nothing.
bool looks_like_netlist(InputFile& file);

/// Writes the text form, in the layout that the TILOS tools need too. The header gives the canvas,
/// then `comments`.
void write_netlist(OutputFile& out, const Design& design,
                   std::span<const std::string> comments = {});

/// The binary form has no header, and rounds numbers to 32-bit floats. With `attached` the .plc
/// goes into a field that other programs pass over.
void write_binary_netlist(OutputFile& out, const Design& design,
                          const PlcNotes* attached = nullptr);

}  // namespace wireloom::formats
