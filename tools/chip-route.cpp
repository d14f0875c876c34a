#include "chip_flags.h"
#include "gate_flags.h"
#include "wireloom/base/outputs.h"
#include "wireloom/base/text.h"
#include "wireloom/flow/route_baseline.h"
#include "wireloom/results/junit.h"
#include "wireloom/route/guides.h"
#include "wireloom/route/report.h"
#include "wireloom/route/routable.h"

namespace {

using namespace wireloom;

// Against a baseline, an estimate fails only by getting worse: it overflows on most good designs.
results::TestCase judge(const chip::Chip& chip, const route::Result& result,
                        std::span<const route::HotSpot> spots,
                        const std::optional<cost::Comparison>& comparison) {
  results::TestCase verdict{chip.file, {}, {}};
  const bool fails =
      result.totals.overflow > 0 && (result.depth == route::Depth::kFull || !comparison);
  std::vector<std::string>& lines = fails ? verdict.failures : verdict.notes;
  lines.push_back(summary(result));
  for (const route::HotSpot& spot : spots) lines.push_back(describe(chip, spot));
  if (comparison) {
    std::ranges::copy(comparison->changes, std::back_inserter(verdict.notes));
    std::ranges::copy(comparison->failures, std::back_inserter(verdict.failures));
  }
  return verdict;
}

}  // namespace

int main(int argc, char** argv) {
  using route::Depth;
  flow::ReadOptions read;
  route::Options options;
  tools::GateFlags gate;
  std::string output = "-";
  std::optional<std::string> guides_path;
  bool json = false;

  cli::Command command(
      "chip-route", "Route a placed design globally: wirelength, congestion, guides",
      "chip-route tech.lef cells.lef placed.def settings.tcl --guides-out chip.guide");
  tools::add_chip_arguments(command, read);
  command.output(output, "capacity, demand and overflow, a row for each layer");
  command.flag("--json", json, "one object with more figures, in place of the table");
  command.option("--guides-out FILE", guides_path, "route guides, for OpenROAD's read_guides");
  command.choice<Depth>("--depth", options.depth,
                        {{"rudy", Depth::kRudy}, {"l", Depth::kLShapes}, {"full", Depth::kFull}},
                        "estimate from boxes, estimate from L shapes, or route");
  command.option("--effort N", options.effort, "work N times as long on overflow before giving up",
                 {0, 1e4});
  gate.add_flags(command, "the wirelength: 100 in microns, or 0.5%");
  command.threads(options.threads);
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    if (guides_path && options.depth != Depth::kFull)
      throw UsageError("--guides-out needs --depth full");
    if (guides_path == "-" && output == "-")
      throw UsageError("with the guides on standard output, name a file for the table with -o");
    std::optional<flow::RouteBaseline> baseline;
    if (auto file = gate.open_baseline(command)) baseline.emplace(std::move(*file));
    Outputs outputs;
    OutputFile& out = outputs.open(output);
    OutputFile* guides = outputs.open(guides_path);
    OutputFile* xml = outputs.open_side_file(gate.junit);
    const flow::Inputs inputs = flow::read_chip(read, monitor);
    const chip::Chip& chip = *inputs.chip;

    const route::Router router(chip);
    require_routable(router, chip.poses, monitor);
    if (inputs.def && !inputs.def->wires.empty())
      monitor.note("the DEF's signal wires are ignored, and their nets are routed anew");
    if (inputs.def && inputs.def->nondefault_nets > 0) {
      monitor.warn(fmt::format(
          "the demand is too low for {} with a NONDEFAULTRULE: each wire counts as one track",
          counted(inputs.def->nondefault_nets, "net")));
    }
    const route::Result result =
        router.route(chip.poses, router.capacities(chip.poses, options.threads), options, monitor);
    const std::vector<route::HotSpot> spots = hot_spots(router, chip.poses, result);
    command.figures() = route_figures(router, result, spots);
    const results::TestCase verdict =
        judge(chip, result, spots,
              baseline ? std::optional(baseline->compare(command.figures(), gate.tolerance))
                       : std::nullopt);

    if (json) {
      out.print("{}\n", command.figures().dump());
    } else {
      write_layer_table(out, router, result);
    }
    if (guides != nullptr)
      write_guides(*guides, chip, router.stack(), *result.routes, options.threads);
    if (xml != nullptr) results::write_junit(*xml, "chip-route", {&verdict, 1});
    outputs.commit(monitor);
    for (const std::string& line : verdict.notes) monitor.note(line);
    if (!verdict.failures.empty()) throw CheckFailure(verdict.failures);
  });
}
