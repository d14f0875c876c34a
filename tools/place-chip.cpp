#include "wireloom/flow/place_chip.h"

#include "chip_flags.h"
#include "design_flags.h"
#include "device_flag.h"
#include "physical_flags.h"
#include "ranks.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  using flow::OutputFormat;
  flow::PlaceChipOptions options;
  flow::PlacerOptions& placer = options.placer;
  tools::PhysicalFlags rules;
  device::Kind device_kind = device::Kind::kCpu;
  bool no_flip = false;
  bool no_cell_flip = false;

  cli::Command command("place-chip", "Place the macros, pins and cells of a real design",
                       "place-chip tech.lef cells.lef netlist.v floorplan.def -o placed.def");
  tools::add_chip_arguments(command, options.read);
  tools::add_core_flags(command, options.read);
  rules.add_rule_flags(command);
  command.output(options.output, "the placed design, or a script that places its macros");
  command.choice<OutputFormat>("--to", options.to,
                               {{"def", OutputFormat::kDef},
                                {"openroad", OutputFormat::kOpenRoad},
                                {"innovus", OutputFormat::kInnovus},
                                {"openlane", OutputFormat::kOpenLane},
                                {"librelane", OutputFormat::kLibreLane},
                                {"pl", OutputFormat::kPl}},
                               "the result's format");
  command.option("--density,--cell-density D", placer.density,
                 "share of the free area that cells fill", {0.01, 1});
  command.option("--effort N", placer.effort, "of the search for the macros' places", {0, 1e5});
  command.time_limit(placer.seconds);
  command.option("--keep EARLIER.def", options.keep, "leave macros and pins where this has them");
  command.flag("--macros-only,--unplace-cells", placer.macros_only, "leave the cells unplaced");
  command.option("--candidates-out DIR", options.candidates,
                 "keep the runners-up, and a page that compares them");
  command.option("--timing-weight W", placer.timing_weight,
                 "how hard late paths pull; 0 places without timing", {0, 100});
  command.option("--overflow V", placer.cell_overflow, "stop spreading the cells at this",
                 {0.001, 0.9});
  tools::add_pair_flag<int>(command, "--bins C,R", placer.bins, "the grid of the cells' density",
                            {4, kMaxGridSide});
  tools::add_snap_flag(command, placer.snap);
  command.option("--cell-effort E", placer.cell_effort, "of the detailed placement; 0 for none",
                 {0, 1e4});
  command.option("-k,--groups,--num-groups N", placer.clusters, "clusters of cells in the search",
                 {1, 1e7});
  command.flag("--no-flip", no_flip, "keep the macros' orientations");
  command.flag("--no-cell-flip", no_cell_flip, "do not mirror cells left to right");
  command.option("--drop-net PATTERN", options.drop_nets, "nets that pull on nothing");
  command.flag("--drop-clocks", options.drop_clocks, "the same for nets and pins of USE CLOCK");
  command.flag("--drop-soft-blockages", options.drop_soft_blockages,
               "ignore soft and partial blockages");
  command.flag("--keep-movable", options.keep_movable, "mark the macros PLACED instead of FIXED");
  command.flag("--allow-illegal", options.allow_illegal,
               "go on although fixed objects break a rule");
  command.flag("--exact", options.exact, "keep OpenROAD from snapping again (newer versions)");
  command.seed(placer.seed);
  tools::add_ranks(command, placer.ranks, placer.threads);
  tools::add_device_flag(command, device_kind);
  command.report();

  return command.run(argc, argv, [&] {
    tools::refuse_shared_stdin(*placer.ranks, options.read.paths.empty() ||
                                                  std::ranges::count(options.read.paths, "-") > 0);
    const auto device = device::open(device_kind);
    placer.device = device.get();
    placer.flip = !no_flip;
    placer.mirror = !no_cell_flip;
    options.read.rules = rules.floorplan(command.monitor());
    command.catch_interrupts();
    flow::place_chip(options, command.figures(), command.monitor());
  });
}
