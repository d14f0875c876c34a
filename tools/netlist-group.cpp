#include "design_flags.h"
#include "wireloom/flow/grouping_job.h"

namespace {

using namespace wireloom;

struct Arguments : flow::GroupingJob {
  bool no_breakup = false;
};

void add_grouping_flags(cli::Command& command, Arguments& arguments) {
  group::Options& options = arguments.options;
  command.option("-k,--groups,--num-groups N", options.groups,
                 "clusters to make, beside those around macros and ports", {1, 1e6});
  command.option("--cell-area-utilization U", options.utilisation,
                 "cell area over soft macro area (default: 0.5, or more if that cannot fit)",
                 {0.01, 1});
  command.choice<group::Balance>(
      "--balance", options.balance,
      {{"nodes", group::Balance::kNodes}, {"area", group::Balance::kArea}},
      "what clusters have equal shares of (default: nodes if the cells are placed, else area)");
  command.option("--imbalance E", options.imbalance, "a cluster may be 1 + E times the mean",
                 {0.01, 100});
  command.choice<partition::Preset>("--preset", options.preset,
                                    {{"fast", partition::Preset::kFast},
                                     {"default", partition::Preset::kDefault},
                                     {"best", partition::Preset::kBest}},
                                    "the partitioner's effort");
  command.option("--partition FILE", arguments.partition, "use this partition of the hypergraph");
  command.option("--fixed-logic-levels N", options.logic_levels,
                 "levels of cells that stay with a macro's pins or a run of ports", {0, 1e6});
  command.option("--max-fanout N", options.max_fanout, "leave out nets with more sinks", {1, 2e9});
  command.flag("--ignore-positions", options.ignore_positions, "group by the nets alone");
  command.flag("--no-breakup", arguments.no_breakup,
               "neither cut wide groups nor merge small ones");
}

void add_canvas_flags(cli::Command& command, Arguments& arguments) {
  command.option("--floorplan FILE", arguments.rules.file,
                 "says which macros are fixed and which ports unplaced");
  command.flag("--auto-grid", arguments.setup.auto_grid,
               "choose the grid even if the files give one");
  tools::add_shape_flag(command, arguments.source.flags);
  command.option("--blockage-file FILE", arguments.setup.blockage_file,
                 "more blockages: X0 Y0 X1 Y1");
  tools::add_pair_flag<double>(command, "--macro-boundary-spacing X,Y",
                               arguments.setup.boundary_spacing_um,
                               "keep hard macros this far from the edges", {0, kMaxMagnitude});
  command.option("--fix PATTERN", arguments.rules.fixed, "fix the macros named so");
  command.option("--fixed-macros REGEX", arguments.setup.fixed_macros,
                 "the same, in Circuit Training's way");
}

void add_output_flags(cli::Command& command, Arguments& arguments) {
  tools::add_design_output_flags(command, arguments.output, arguments.plc_output);
  command.option("--map-out FILE", arguments.map_output, "each cell's cluster, for the way back");
  command.option("--legalized-out FILE", arguments.legalized_output,
                 "a placement with every macro on a free cell of the grid");
  command.option("--hypergraph-out FILE", arguments.hypergraph_output, "the hMETIS hypergraph");
  command.option("--fixed-out FILE", arguments.fixed_output, "its fixed vertices");
  command.option("--groups-out FILE", arguments.groups_output, "each flat node's group");
}

}  // namespace

int main(int argc, char** argv) {
  Arguments arguments;
  cli::Command command("netlist-group", "Cluster the cells of a flat netlist into soft macros",
                       "netlist-group flat.pb.txt flat.plc -o grouped.pb.txt --plc-out grouped.plc "
                       "--map-out map.tsv");
  tools::add_design_arguments(command, arguments.source);
  add_output_flags(command, arguments);
  add_grouping_flags(command, arguments);
  add_canvas_flags(command, arguments);
  command.seed(arguments.options.seed);
  command.threads(arguments.options.threads);
  command.report();

  return command.run(argc, argv, [&] {
    arguments.options.break_up = !arguments.no_breakup;
    flow::run_grouping(arguments, command.figures(), command.monitor());
  });
}
