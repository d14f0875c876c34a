#pragma once

#include "design_flags.h"
#include "wireloom/chip/lattice.h"
#include "wireloom/flow/inputs.h"

// The flags of the tools that read a real design.

namespace wireloom::tools {

inline void add_reading_flags(cli::Command& command, flow::ReadOptions& read) {
  using flow::InputFormat;
  command.option("--lef FILE", read.lefs, "a technology or macro LEF");
  command.choice<InputFormat>("--from", read.from,
                              {{"def", InputFormat::kDef},
                               {"verilog", InputFormat::kVerilog},
                               {"bookshelf", InputFormat::kBookshelf},
                               {"netlist", InputFormat::kNetlist}},
                              "the format of the first FILE");
  command.option("--as-macro PATTERN", read.macro_masters, "treat these masters as hard macros");
  command.option("--as-cell PATTERN", read.cell_masters, "treat these masters as standard cells");
  command.option("--top MODULE", read.top, "Verilog: the top module");
  command.option("--define NAME", read.defines, "Verilog: a `define, NAME or NAME=TEXT");
  command.option("--scale N", read.bookshelf.scale, "Bookshelf: units to the micron", {1e-3, 1e6});
  command.option("--macro-rows N", read.bookshelf.macro_rows,
                 "Bookshelf: a node taller than N rows is a macro", {0, 1e9});
}

inline void add_chip_arguments(cli::Command& command, flow::ReadOptions& read) {
  command.option("FILE", read.paths, "the design's files in any order (default: standard input)");
  command.option("--floorplan FILE", read.floorplans, "rules: see wireloom-floorplan(5)");
  add_reading_flags(command, read);
}

/// For a tool that moves macros, and can make a floorplan.
inline void add_core_flags(cli::Command& command, flow::ReadOptions& read) {
  command.option("--free PATTERN", read.freed, "make these fixed macros movable");
  add_pair_flag<double>(command, "--core-size W,H", read.core.size_um,
                        "Verilog without a DEF: the core in microns", {kMinCanvasUm, 1e7});
  command.option("--utilization U", read.core.utilization, "or else the share of the core to fill",
                 {1e-3, 1});
  command.option("--core-margin UM", read.core.margin_um, "microns between that core and its die",
                 {0, 1e6});
}

inline void add_snap_flag(cli::Command& command, std::optional<chip::Snap>& snap) {
  command.choice<chip::Snap>(
      "--snap", snap,
      {{"tracks", chip::Snap::kTracks}, {"sites", chip::Snap::kSites}, {"grid", chip::Snap::kGrid}},
      "what moved macros snap to");
}

}  // namespace wireloom::tools
