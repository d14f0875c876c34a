#pragma once

// The flags that the chip tools share.

#include "wireloom/base/outputs.h"
#include "wireloom/cli/command.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/formats/design_files.h"

namespace wireloom::tools {

/// A flag with two numbers, such as --grid 24,21.
template <typename Number, typename Pair>
void add_pair_flag(cli::Command& command, const std::string& name, std::optional<Pair>& pair,
                   const std::string& help, cli::Range range) {
  command.custom(name, help, [&pair, range](std::string_view text) {
    const std::vector<Number> values = cli::parse_list<Number>(text, 2, range);
    pair = Pair{values[0], values[1]};
  });
}

inline std::vector<Blockage> parse_blockages(std::string_view text) {
  std::vector<Blockage> blockages;
  if (text == "none") return blockages;
  for (const std::string_view one : split(text, ':')) {
    const std::vector<double> v = cli::parse_list<double>(one, 5);
    blockages.push_back({{v[0], v[1], v[2], v[3]}, v[4]});
    if (const char* fault = blockage_fault(blockages.back())) throw UsageError(fault);
  }
  return blockages;
}

/// Flags that override the settings in the files' headers.
inline void add_setting_flags(cli::Command& command, StatedSettings& flags) {
  add_pair_flag<double>(command, "--canvas W,H", flags.canvas_um, "canvas size in microns",
                        {kMinCanvasUm, kMaxMagnitude});
  add_pair_flag<int>(command, "--grid C,R", flags.grid, "columns and rows of the placement grid",
                     {1, kMaxGridSide});
  add_pair_flag<int>(command, "--congestion-grid C,R", flags.congestion_grid,
                     "a separate grid for the congestion", {1, kMaxGridSide});
  add_pair_flag<double>(command, "--routes H,V", flags.routes, "routing tracks per micron",
                        {kMinRoutesPerUm, kMaxMagnitude});
  add_pair_flag<double>(command, "--macro-routes H,V", flags.macro_routes,
                        "tracks per micron that a hard macro takes", {0, kMaxMagnitude});
  command.custom("--smooth K", "spread each wire over K cells to either side", [&flags](auto text) {
    flags.smoothing = static_cast<int>(cli::parse_value<double>(text, {0, kMaxGridSide}));
  });
  command.custom("--blockages LIST", "X0,Y0,X1,Y1,RATE joined by ':', or 'none'",
                 [&flags](auto text) { flags.blockages = parse_blockages(text); });
}

/// The variant of the cost that a placer can optimise too.
inline void add_shape_flag(cli::Command& command, StatedSettings& flags) {
  command.flag("--square-soft-macros", flags.square_soft_macros,
               "count each soft macro as a square of its area");
}

/// All variants of the cost, for the tools that only look at a placement.
inline void add_variant_flags(cli::Command& command, formats::DesignSource& source) {
  add_shape_flag(command, source.flags);
  command.choice<OffCanvas>("--off-canvas", source.flags.off_canvas,
                            {{"clamp", OffCanvas::kClamp}, {"skip", OffCanvas::kSkip}},
                            "route a pin off the canvas from the nearest cell, or skip its net");
  command.flag("--ignore-plc-orientation", source.ignore_plc_orientation,
               "keep the netlist's orientations");
}

inline void add_weight_flags(cli::Command& command, cost::Weights& weights) {
  const cli::Range range{0, 1e6};
  command.option("--wirelength-weight W", weights.wirelength, "weight in the proxy cost", range);
  command.option("--density-weight W", weights.density, "weight in the proxy cost", range);
  command.option("--congestion-weight W", weights.congestion, "weight in the proxy cost", range);
}

/// `weights` is null for a tool without add_weight_flags(). Any other flag beats the preset,
/// wherever it stands.
inline void add_preset_flag(cli::Command& command, StatedSettings& flags, cost::Weights* weights) {
  command.custom("--preset circuit-training", "the cost of today's Circuit Training",
                 [&command, &flags, weights](std::string_view name) {
                   if (name != "circuit-training")
                     throw UsageError("expected circuit-training, found " + quote_excerpt(name));
                   flags.circuit_training = true;
                   if (weights != nullptr && !command.given("--density-weight"))
                     weights->density = circuit_training::kDensityWeight;
                 });
}

inline void add_netlist_argument(cli::Command& command, formats::DesignSource& source) {
  command.option("--netlist-file,NETLIST FILE", source.netlist,
                 "netlist.pb.txt, with or without a placement after it");
}

/// NETLIST [PLC] and the setting flags.
inline void add_design_arguments(cli::Command& command, formats::DesignSource& source) {
  add_netlist_argument(command, source);
  command.option("--init-placement,PLC FILE", source.plc, "a placement of it");
  add_setting_flags(command, source.flags);
}

/// Where a placer's result goes. In the middle of a pipe the netlist travels on with the placement.
struct PlacementOutput {
  std::string path = "-";
  bool with_netlist = false;

  void add_flags(cli::Command& command) {
    command.output(path, "the placement");
    command.flag("--with-netlist", with_netlist,
                 "write the netlist before it, as happens from standard input to standard output");
  }

  [[nodiscard]] OutputFile open() const { return OutputFile(path, FileKind::kPlacement); }

  void write(OutputFile& out, const formats::DesignSource& source, const Design& design,
             const cost::Cost& cost) const {
    const formats::PlcNotes notes{
        .figures = {{cost.wirelength_um, cost.wirelength, cost.density, cost.congestion}}};
    if (with_netlist || (source.netlist == "-" && path == "-")) {
      formats::write_design_stream(out, design, notes);
    } else {
      formats::write_plc(out, design, notes);
    }
    out.commit();
  }
};

/// Where a new design goes: to two files, or as one stream if --plc-out is not given.
inline void add_design_output_flags(cli::Command& command, std::string& path,
                                    std::optional<std::string>& plc_path) {
  command.output(path, "the netlist, followed by its placement unless that has a file");
  command.option("--plc-out FILE", plc_path, "the placement");
}

}  // namespace wireloom::tools
