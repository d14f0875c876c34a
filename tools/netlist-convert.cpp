#include "design_flags.h"
#include "wireloom/convert/convert.h"

namespace {

using namespace wireloom;
using namespace wireloom::convert;

void add_input_flags(cli::Command& command, ReadOptions& read) {
  command.option("FILE", read.paths, "the design's files in any order (default: standard input)");
  command.option("--lef FILE", read.lefs, "a technology or macro LEF");
  command.option("--netlist,--netlist-file FILE", read.netlist,
                 "a netlist whose placement goes into the design");
  command.option("--plc FILE", read.plc, "the placement of that netlist");
  command.choice<InputFormat>("--from", read.from,
                              {{"def", InputFormat::kDef},
                               {"verilog", InputFormat::kVerilog},
                               {"bookshelf", InputFormat::kBookshelf},
                               {"netlist", InputFormat::kNetlist}},
                              "the format of the first FILE");
  command.option("--free PATTERN", read.freed, "make these fixed macros movable");
  command.option("--as-macro PATTERN", read.macro_masters, "treat these masters as hard macros");
  command.option("--as-cell PATTERN", read.cell_masters, "treat these masters as standard cells");
  command.option("--top MODULE", read.top, "Verilog: the top module");
  command.option("--define NAME", read.defines, "Verilog: a `define, NAME or NAME=TEXT");
  tools::add_pair_flag<double>(command, "--core-size W,H", read.core.size_um,
                               "Verilog without a DEF: the core in microns", {kMinCanvasUm, 1e7});
  command.option("--utilization U", read.core.utilization, "or else the share of the core to fill",
                 {1e-3, 1});
  command.option("--core-margin UM", read.core.margin_um, "microns between that core and its die",
                 {0, 1e6});
  command.option("--scale N", read.bookshelf.scale, "Bookshelf: units to the micron", {1e-3, 1e6});
  command.option("--macro-rows N", read.bookshelf.macro_rows,
                 "Bookshelf: a node taller than N rows is a macro", {0, 1e9});
}

void add_output_flags(cli::Command& command, Options& options) {
  command.output(options.output, "the result, in the format that its extension names");
  command.choice<OutputFormat>("--to", options.to,
                               {{"netlist", OutputFormat::kNetlist},
                                {"binary", OutputFormat::kBinary},
                                {"plc", OutputFormat::kPlc},
                                {"def", OutputFormat::kDef},
                                {"bookshelf", OutputFormat::kBookshelf},
                                {"pl", OutputFormat::kPl},
                                {"hmetis", OutputFormat::kHmetis},
                                {"openroad", OutputFormat::kOpenRoad},
                                {"innovus", OutputFormat::kInnovus},
                                {"openlane", OutputFormat::kOpenLane},
                                {"none", OutputFormat::kNone}},
                               "the result's format");
  command.option("--plc-out FILE", options.plc_output, "the placement, if not after the netlist");
  command.option("--floorplan-out FILE", options.floorplan_output,
                 "rows, tracks, cell pins, halos and other rules");
  command.option("--lef-out FILE", options.lef_output, "the made-up library of a DEF");
  command.option("--names-out FILE", options.names_output, "the names of a hypergraph's vertices");
  command.flag("--area-weights", options.area_weights, "weigh those vertices by their area");
}

void add_import_flags(cli::Command& command, ImportOptions& import) {
  command.choice<CanvasFrom>("--canvas-from", import.canvas_from,
                             {{"core", CanvasFrom::kCore}, {"die", CanvasFrom::kDie}},
                             "what the canvas covers");
  command.flag("--drop-clocks", import.drop_clocks, "leave out nets with USE CLOCK");
  command.option("--drop-net PATTERN", import.dropped_nets, "leave out these nets");
  command.flag("--drop-soft-blockages", import.drop_soft_blockages,
               "let macros lie on SOFT and PARTIAL blockages");
  command.flag("--merge-outputs", import.merge_outputs, "join all the nets that one cell drives");
  command.threads(import.threads);
}

void add_way_back_flags(cli::Command& command, WayBackOptions& back, bool& exact) {
  command.flag("--with-cells", back.cells, "write the cells' positions too, from a flat netlist");
  command.flag("--unplace-cells", back.unplace_cells, "mark the DEF's movable cells UNPLACED");
  command.choice<Snap>("--snap", back.snap,
                       {{"tracks", Snap::kTracks}, {"sites", Snap::kSites}, {"grid", Snap::kGrid}},
                       "what moved macros snap to");
  command.flag("--keep-movable", back.keep_movable, "mark moved macros PLACED instead of FIXED");
  command.flag("--allow-illegal", back.allow_illegal, "write macros that overlap or stick out");
  command.flag("--exact", exact, "keep OpenROAD from snapping again (newer versions)");
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  cli::Command command("netlist-convert", "Translate between design formats",
                       "netlist-convert --lef a.lef in.def -o net.pb.txt --plc-out net.plc");
  add_input_flags(command, options.read);
  add_output_flags(command, options);
  add_import_flags(command, options.import);
  tools::add_setting_flags(command, options.read.settings);
  add_way_back_flags(command, options.way_back, options.exact);
  command.report();
  return command.run(argc, argv,
                     [&] { convert::convert(options, command.figures(), command.monitor()); });
}
