#include "wireloom/formats/design_files.h"

#include "wireloom/base/text.h"

#include <fmt/format.h>

namespace wireloom::formats {
namespace {

void check_default_canvas(const NetlistFile& netlist, const PlcFile& plc, Size canvas_um,
                          Monitor& monitor) {
  for (const auto& [name, header] :
       {std::pair(&netlist.name, &netlist.header), std::pair(&plc.name, &plc.header)}) {
    for (const std::string& text : header->other_comments) {
      const auto starts = [&](std::string_view key) {
        return equals_ignoring_case(text.substr(0, key.size()), key);
      };
      if (std::ranges::none_of(text, is_digit)) continue;
      if (!starts("FP bbox") && !starts("Width") && !starts("Height") && !starts("Canvas"))
        continue;
      throw InputError({*name}, fmt::format("{} seems to give the canvas; write it as 'Width : W  "
                                            "Height : H', or give --canvas",
                                            quote_excerpt(text)));
    }
  }
  monitor.warn(
      fmt::format("{}: no file gives a canvas; taking a square of side {:.3f}, which the "
                  "design fills to 60% (see --canvas)",
                  printable(netlist.name), canvas_um.width));
}

// The nodes that stay where the netlist has them, and are not fixed.
std::size_t count_missing_rows(const NetlistFile& netlist, const PlcFile& plc) {
  const Placement& placement = netlist.placement;
  std::size_t missing = 0;
  for (NodeId node = 0; node < netlist.netlist.node_count(); ++node) {
    missing += placement.is_placed(node) ? 1 : 0;
  }
  for (const PlcRow& row : plc.rows) missing -= placement.is_placed(row.node) ? 1 : 0;
  return missing;
}

// For a netlist without positions: whether the rows break off among the movable nodes of one kind,
// as a placer's never do. A converted design may well be placed in part.
bool rows_break_off(const Netlist& netlist, const PlcFile& plc) {
  if (plc.rows.empty() || plc.header.settings.origin) return false;
  std::size_t row = 0;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPin) continue;
    if (row == plc.rows.size()) {
      return has_area(netlist.kind[node]) && std::ranges::any_of(plc.rows, [&](const PlcRow& one) {
               return !one.fixed && netlist.kind[one.node] == netlist.kind[node];
             });
    }
    if (plc.rows[row++].node != node) return false;
  }
  return false;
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
  file.set_kind(FileKind::kPlacement);  // The netlist has a file of its own.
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
  const std::size_t missing = count_missing_rows(netlist, plc);
  layout.cut_off = plc.header.rows ? plc.rows.size() < *plc.header.rows
                                   : !plc.rows.empty() && !plc.header.counts.empty() &&
                                         (missing > 0 || rows_break_off(netlist.netlist, plc));
  if (layout.cut_off && !source.allow_cut_off) {
    const std::size_t lost = plc.header.rows ? *plc.header.rows - plc.rows.size() : missing;
    throw InputError({plc.name},
                     fmt::format("the header counts {} with no row: is the file cut off?",
                                 lost > 0 ? counted(lost, "node") : "nodes"));
  }
  const bool is_own_file = !plc.name.empty() && plc.name != netlist.name;
  if (missing > 0 && (is_own_file || !plc.rows.empty())) {
    monitor.warn(at_location({plc.name}, fmt::format("no row for {}; using the netlist's positions",
                                                     counted(missing, "node"))));
  }
  if (source.ignore_plc_orientation) layout.placement.orientation = netlist.placement.orientation;
  if (!source.flags.canvas_um && !plc.header.settings.canvas_um &&
      !netlist.header.settings.canvas_um) {
    check_default_canvas(netlist, plc, layout.settings.canvas_um, monitor);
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
