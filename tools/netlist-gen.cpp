#include "design_flags.h"
#include "wireloom/formats/design_output.h"
#include "wireloom/generate/generate.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  generate::Options options;
  std::string output = "-";
  std::optional<std::string> plc_output;

  cli::Command command("netlist-gen", "Make a realistic design of any size",
                       "netlist-gen --macros 64 --seed 1 -o net.pb.txt --plc-out net.plc");
  tools::add_design_output_flags(command, output, plc_output);
  command.option("--macros N", options.macros, "hard macros", {0, 100'000});
  command.option("--cells N", options.cells, "standard cells (default: 600 a macro)", {1, 1e8});
  command.option("--clusters N", options.clusters, "soft macros (default: one for 110 cells)",
                 {1, 1e7});
  command.option("--ports N", options.ports, "ports (default: 1.6 times the root of the cells)",
                 {0, 1e6});
  command.flag("--flat", options.flat, "write the cells instead of their clusters");
  command.option("--utilization U", options.utilisation,
                 "share of the canvas that macros and clusters fill", {0.01, 1});
  command.option("--macro-share S", options.macro_share, "the hard macros' share of that area",
                 {0.01, 0.99});
  command.option("--size-spread R", options.size_spread, "largest ratio between two macros' areas",
                 {1, 1e4});
  command.option("--rent P", options.rent_exponent, "Rent's exponent: higher means longer nets",
                 {0, 1});
  command.seed(options.seed);
  command.report();

  return command.run(argc, argv, [&] {
    Outputs outputs;
    formats::DesignOutput out(outputs, output, plc_output);
    const Design design = generate::generate(options);
    out.write(design);
    outputs.commit(command.monitor());
    const NodeCounts counts = count_nodes(design.netlist);
    const Size canvas = design.settings.canvas_um;
    const double utilisation = total_area_um2(design.netlist) / canvas.area();
    command.figures() = Json::object({{"hard_macros", counts.hard_macros},
                                      {"soft_macros", counts.soft_macros},
                                      {"std_cells", counts.cells},
                                      {"ports", counts.ports},
                                      {"nets", design.netlist.net_count()},
                                      {"utilization", utilisation}});
    command.monitor().note(fmt::format(
        "{}, {}, {} and {} fill {:.0f}% of {:g} x {:g} microns",
        counted(counts.hard_macros, "hard macro"),
        options.flat ? counted(counts.cells, "cell") : counted(counts.soft_macros, "cluster"),
        counted(counts.ports, "port"), counted(design.netlist.net_count(), "net"),
        100 * utilisation, canvas.width, canvas.height));
  });
}
