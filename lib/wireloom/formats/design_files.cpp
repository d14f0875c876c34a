#include "wireloom/formats/design_files.h"

#include <fmt/format.h>

namespace wireloom::formats {
namespace {

void warn_of_default_canvas(const NetlistFile& netlist, Size canvas_um, Monitor& monitor) {
  const auto& comments = netlist.header.other_comments;
  const bool odd_box = std::any_of(comments.begin(), comments.end(), [](const std::string& text) {
    return text.starts_with("FP bbox");
  });
  monitor.warn(fmt::format(
      "{}: {}; taking a square of side {:.3f}, which the design fills to 60% (see --canvas)",
      printable(netlist.name),
      odd_box ? "'FP bbox' is not in Circuit Training's form {0 0} {W H}"
              : "no file gives a canvas",
      canvas_um.width));
}

// The nodes that a cut-off file would leave where the netlist has them, and no longer fixed.
void warn_of_missing_rows(const NetlistFile& netlist, const PlcFile& plc, Monitor& monitor) {
  const Placement& placement = netlist.placement;
  std::size_t missing = 0;
  for (NodeId node = 0; node < netlist.netlist.node_count(); ++node) {
    missing += placement.is_placed(node) ? 1 : 0;
  }
  for (const PlcRow& row : plc.rows) missing -= placement.is_placed(row.node) ? 1 : 0;
  if (missing == 0) return;
  monitor.warn(at_location({plc.name}, fmt::format("no row for {}; using the netlist's positions",
                                                   counted(missing, "node"))));
}

}  // namespace

PlcFile read_plc_for(const NetlistFile& netlist, const std::string& path, Monitor& monitor) {
  return read_plc_for(netlist, InputFile(path, monitor));
}

PlcFile read_plc_for(const NetlistFile& netlist, InputFile file) {
  if (!looks_like_netlist(file)) {
    if (file.peek(1).empty()) throw InputError({file.name()}, "the placement file is empty");
    return read_plc(std::move(file));
  }
  NetlistFile stream = read_netlist(std::move(file));
  if (!stream.attached) throw InputError({stream.name}, "expected a placement, found a netlist");
  if (stream.netlist.name != netlist.netlist.name) {
    throw InputError({stream.name}, "this is the placement of another netlist");
  }
  return std::move(*stream.attached);
}

Layout resolve_layout(const NetlistFile& netlist, const PlcFile& plc, const DesignSource& source,
                      Monitor& monitor) {
  Layout layout{netlist.placement, resolve_settings(netlist.netlist, source.flags,
                                                    plc.header.settings, netlist.header.settings)};
  apply_rows(plc, netlist.netlist, layout.placement);
  const bool is_own_file = !plc.name.empty() && plc.name != netlist.name;
  if (is_own_file || !plc.rows.empty()) warn_of_missing_rows(netlist, plc, monitor);
  if (source.ignore_plc_orientation) layout.placement.orientation = netlist.placement.orientation;
  if (!source.flags.canvas_um && !plc.header.settings.canvas_um &&
      !netlist.header.settings.canvas_um) {
    warn_of_default_canvas(netlist, layout.settings.canvas_um, monitor);
  }
  return layout;
}

Design load_design(const DesignSource& source, Monitor& monitor) {
  if (source.netlist == "-" && source.plc == "-") {
    throw UsageError("standard input is named twice; one '-' reads a netlist with its placement");
  }
  NetlistFile file = read_netlist(source.netlist, monitor);
  const PlcFile plc = source.plc ? read_plc_for(file, *source.plc, monitor)
                                 : std::move(file.attached).value_or(PlcFile{});
  Layout layout = resolve_layout(file, plc, source, monitor);

  return {std::move(file.netlist), std::move(layout.placement), std::move(layout.settings)};
}

void write_design_stream(OutputFile& out, const Design& design, const PlcNotes& notes) {
  write_netlist(out, design, notes.comments);
  write_plc(out, design, notes);
}

}  // namespace wireloom::formats
