#include "design_flags.h"
#include "wireloom/formats/blockage_file.h"
#include "wireloom/formats/cluster_map_file.h"
#include "wireloom/formats/floorplan_file.h"
#include "wireloom/group/constraints.h"
#include "wireloom/group/grid_choice.h"
#include "wireloom/group/grid_legaliser.h"
#include "wireloom/group/grouping.h"
#include "wireloom/netlist/matching.h"
#include "wireloom/partition/files/blocks.h"
#include "wireloom/partition/files/hmetis.h"

namespace {

using namespace wireloom;

// An output that is written only if its flag is given.
struct ExtraOutput {
  std::optional<std::string> path;
  OutputFile* file = nullptr;
};

struct Arguments {
  formats::DesignSource source;
  group::Options options;
  bool auto_grid = false;
  bool no_breakup = false;
  std::optional<std::string> partition;
  std::optional<std::string> floorplan;
  std::optional<std::string> blockage_file;
  std::optional<Size> boundary_spacing_um;
  std::vector<std::string> fixed_patterns;
  std::vector<std::string> fixed_macros;
  Outputs outputs;
  tools::DesignOutput output;
  ExtraOutput map, legalized, hypergraph, fix, groups;
  std::exception_ptr failure;  // Of --legalized-out, for after the rest is written.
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
  command.option("--floorplan FILE", arguments.floorplan,
                 "says which macros are fixed and which ports unplaced");
  command.flag("--auto-grid", arguments.auto_grid, "choose the grid even if the files give one");
  tools::add_shape_flag(command, arguments.source.flags);
  command.option("--blockage-file FILE", arguments.blockage_file, "more blockages: X0 Y0 X1 Y1");
  tools::add_pair_flag<double>(command, "--macro-boundary-spacing X,Y",
                               arguments.boundary_spacing_um,
                               "keep hard macros this far from the edges", {0, kMaxMagnitude});
  command.option("--fix PATTERN", arguments.fixed_patterns, "fix the macros named so");
  command.option("--fixed-macros REGEX", arguments.fixed_macros,
                 "the same, in Circuit Training's way");
}

void add_output_flags(cli::Command& command, Arguments& arguments) {
  arguments.output.add_flags(command);
  command.option("--map-out FILE", arguments.map.path, "each cell's cluster, for the way back");
  command.option("--legalized-out FILE", arguments.legalized.path,
                 "a placement with every macro on a free cell of the grid");
  command.option("--hypergraph-out FILE", arguments.hypergraph.path, "the hMETIS hypergraph");
  command.option("--fixed-out FILE", arguments.fix.path, "its fixed vertices");
  command.option("--groups-out FILE", arguments.groups.path, "each flat node's group");
}

Floorplan gather_rules(const Arguments& arguments, Monitor& monitor) {
  Floorplan floorplan;
  floorplan.file = "the command line";
  if (arguments.floorplan) {
    floorplan = formats::read_floorplan(InputFile(*arguments.floorplan, monitor),
                                        formats::FloorplanNets::kSkip);
  }
  for (const std::string& pattern : arguments.fixed_patterns)
    floorplan.rules.push_back({.pattern = pattern, .fixed = true});
  return floorplan;
}

Design prepare(Arguments& arguments, Monitor& monitor) {
  const StatedSettings& flags = arguments.source.flags;
  if (arguments.auto_grid && flags.grid) throw UsageError("give --grid or --auto-grid, not both");
  Design design = formats::load_design(arguments.source, monitor);
  Settings& settings = design.settings;
  if (arguments.floorplan || !arguments.fixed_patterns.empty()) {
    const Floorplan floorplan = gather_rules(arguments, monitor);
    require_canvas(floorplan, settings.canvas_um);
    const NodeRules rules = resolve_rules(floorplan, design.netlist, monitor);
    group::apply_fixed_rules(design, rules);
    arguments.options.unplaced_ports = rules.unplaced_port;
  }
  if (arguments.blockage_file) {
    const auto more = formats::read_blockage_file(InputFile(*arguments.blockage_file, monitor));
    settings.blockages.insert(settings.blockages.end(), more.begin(), more.end());
  }
  if (arguments.boundary_spacing_um) {
    group::add_boundary_spacing(settings, *arguments.boundary_spacing_um);
  }
  for (const std::string& names : arguments.fixed_macros) group::fix_macros_matching(design, names);

  // The 10 x 10 of a file is the placeholder of a design that was never given a grid.
  const bool lacks_grid =
      !flags.grid && settings.grid == GridSize{} && !group::is_grouped(design.netlist);
  if (arguments.auto_grid || lacks_grid) {
    const bool shared = !flags.congestion_grid && settings.congestion_grid == settings.grid;
    settings.grid =
        group::choose_grid(design, {.threads = arguments.options.threads}, monitor).grid;
    if (shared) settings.congestion_grid = settings.grid;
  }
  return design;
}

void write_design(Arguments& arguments, Design design) {
  arguments.output.write(design);
  if (arguments.legalized.file == nullptr) return;
  try {
    group::legalise_on_grid(design);
    formats::write_plc(*arguments.legalized.file, design);
  } catch (const CheckFailure&) {
    arguments.outputs.discard(arguments.legalized.file);
    arguments.failure = std::current_exception();
  }
}

void pass_through(Arguments& arguments, Design design, Monitor& monitor) {
  if (arguments.hypergraph.path || arguments.fix.path || arguments.groups.path) {
    throw UsageError("the netlist is grouped already, so there is no partition to write");
  }
  monitor.note("the netlist is grouped already, and passes through");
  if (OutputFile* out = arguments.map.file) {
    formats::write_cluster_map(*out, design.netlist, design.netlist, {});
  }
  write_design(arguments, std::move(design));
}

void group_and_write(Arguments& arguments, const Design& design, cli::Command& command) {
  group::Options& options = arguments.options;
  options.break_up = !arguments.no_breakup;
  if (arguments.partition) {
    options.supplied_partition = [&](const group::PartitionJob& job) {
      const partition::VertexId vertices = job.hypergraph.vertex_count();
      return partition::read_blocks(InputFile(*arguments.partition, command.monitor()), vertices,
                                    std::max<partition::BlockId>(job.blocks, vertices));
    };
  }
  const group::Grouping result = group::group_cells(design, options, command.monitor());
  command.monitor().note(group::describe(result));
  command.figures() = group::to_json(result);

  const group::ClusteredDesign& clustered = result.clustered;
  write_design(arguments, clustered.design);
  if (OutputFile* out = arguments.map.file) {
    formats::write_cluster_map(*out, design.netlist, clustered.design.netlist, clustered.map);
  }
  if (auto* out = arguments.hypergraph.file) partition::write_hmetis(*out, result.job.hypergraph);
  if (auto* out = arguments.fix.file) partition::write_blocks(*out, result.job.fixed);
  if (auto* out = arguments.groups.file) partition::write_blocks(*out, result.groups);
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
    auto& a = arguments;
    a.output.open(a.outputs);
    a.map.file = a.outputs.open(a.map.path);
    for (ExtraOutput* out : {&a.legalized, &a.hypergraph, &a.fix, &a.groups}) {
      out->file = a.outputs.open_side_file(out->path);
    }
    Design design = prepare(a, command.monitor());
    if (group::is_grouped(design.netlist)) {
      pass_through(a, std::move(design), command.monitor());
    } else {
      group_and_write(a, design, command);
    }
    a.outputs.commit(command.monitor());
    if (a.failure) std::rethrow_exception(a.failure);
  });
}
