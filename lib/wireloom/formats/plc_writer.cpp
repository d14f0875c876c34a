#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"
#include "wireloom/formats/plc.h"

namespace wireloom::formats {
namespace {

std::string setting(double value) { return format_decimal(value, 3); }

bool has_row(const Design& design, NodeId node) {
  return design.netlist.kind[node] != NodeKind::kPin && design.placement.is_placed(node);
}

// Circuit Training and the TILOS tools depend on this order and on each blank.
void write_header(OutputFile& out, const Design& design, const PlcNotes& notes) {
  const Settings& settings = design.settings;
  out.write("# Placement file for Circuit Training\n");
  std::size_t rows = 0;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node)
    rows += has_row(design, node) ? 1 : 0;
  out.print("# Placed nodes : {}\n", rows);
  if (!notes.source.empty()) out.print("# Source input file(s) : {}\n", printable(notes.source));
  out.print("# Columns : {}  Rows : {}\n", settings.grid.columns, settings.grid.rows);
  if (settings.congestion_grid != settings.grid) {
    out.print("# Congestion Columns : {}  Congestion Rows : {}\n", settings.congestion_grid.columns,
              settings.congestion_grid.rows);
  }
  out.print("# Width : {}  Height : {}\n", setting(settings.canvas_um.width),
            setting(settings.canvas_um.height));
  out.print("# Area : {}\n", format_decimal(total_area_um2(design.netlist), 1));
  if (const auto& figures = notes.figures) {
    out.print("# Wirelength : {:.3f}\n# Wirelength cost : {:.4f}\n", figures->wirelength_um,
              figures->wirelength_cost);
    out.print("# Congestion cost : {:.4f}\n# Density cost : {:.4f}\n", figures->congestion_cost,
              figures->density_cost);
  }
  out.print("# Project : {}\n# Block : {}\n", settings.project, settings.block);
  out.print("# Routes per micron, hor : {}  ver : {}\n", setting(settings.routes.horizontal),
            setting(settings.routes.vertical));
  out.print("# Routes used by macros, hor : {}  ver : {}\n",
            setting(settings.macro_routes.horizontal), setting(settings.macro_routes.vertical));
  out.print("# Smoothing factor : {}\n", settings.smoothing);
  out.print("# Overlap threshold : {}\n#\n", setting(settings.overlap_threshold));
  for (const Blockage& blockage : settings.blockages) {
    const Box& box = blockage.box_um;
    out.write("# Blockage :");
    for (const double value : {box.x0, box.y0, box.x1, box.y1, blockage.rate}) {
      out.print(" {}", format_decimal(value, 1));
    }
    out.write("\n");
  }
  out.write(origin_line(settings));
  for (const std::string& comment : notes.comments) out.print("# {}\n", printable(comment));
  out.write("#\n# Counts of node types:\n");
  for (const auto& [key, count] : named_counts(count_nodes(design.netlist))) {
    out.print("# {:<15} : {:>9}\n", key, count);
  }
  out.write("#\n# node_index x y orientation fixed\n");
}

}  // namespace

void write_plc(OutputFile& out, const Design& design, const PlcNotes& notes) {
  write_header(out, design, notes);
  write_plc_rows(out, design);
}

void write_plc_rows(OutputFile& out, const Design& design) {
  const Placement& placement = design.placement;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    const NodeKind kind = design.netlist.kind[node];
    if (!has_row(design, node)) continue;
    out.print("{} ", node);
    out.write_decimal(placement.centre_um[node].x);
    out.write(" ");
    out.write_decimal(placement.centre_um[node].y);
    out.print(" {} {}\n",
              kind == NodeKind::kPort ? "-" : orientation_name(placement.orientation[node]),
              placement.fixed[node]);
  }
}

}  // namespace wireloom::formats
