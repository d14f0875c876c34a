#include "chip_flags.h"
#include "gate_flags.h"
#include "wireloom/base/outputs.h"
#include "wireloom/flow/time_chip.h"
#include "wireloom/flow/timing_baseline.h"
#include "wireloom/results/junit.h"
#include "wireloom/timing/report.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  using flow::Wires;
  using timing::Mode;
  flow::ReadOptions read;
  tools::GateFlags gate;
  std::optional<Wires> wires;
  std::string output = "-";
  std::optional<std::string> slacks_path;
  std::size_t path_count = 1;
  bool buffered = false;
  bool json = false;
  bool check = false;

  cli::Command command("chip-time", "Time a real design: slack and the worst paths",
                       "chip-time tech.lef cells.lef cells.lib placed.def chip.sdc settings.tcl");
  tools::add_chip_arguments(command, read);
  command.output(output, "the worst paths, a histogram of slacks and the totals");
  command.flag("--json", json, "one object, in place of that text");
  command.option("--slacks-out FILE", slacks_path, "the slack of each endpoint, as a table");
  command.choice<Wires>(
      "--wires", wires,
      {{"none", Wires::kNone}, {"placement", Wires::kPlacement}, {"routes", Wires::kRoutes}},
      "no wires, Steiner trees or global routes (default: placement, if there is one)");
  command.flag("--buffered", buffered, "predict the slack once the flow has buffered the design");
  command.option("--paths N", path_count, "show the paths to the N worst endpoints", {0, 1e9});
  command.flag("--check", check, "exit 1 if any slack is negative");
  gate.add_flags(command, "the negative slacks: 0.01 in nanoseconds, or 2%");
  command.threads(read.threads);
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    if (buffered && wires == Wires::kRoutes)
      throw UsageError("--wires routes is for the netlist as built, not with --buffered");
    std::optional<flow::TimingBaseline> baseline;
    if (auto file = gate.open_baseline(command)) baseline.emplace(std::move(*file));
    Outputs outputs;
    OutputFile& out = outputs.open(output);
    OutputFile* slacks = outputs.open(slacks_path);
    OutputFile* xml = outputs.open_side_file(gate.junit);
    read.for_timing = true;
    const flow::Inputs inputs = flow::read_chip(read, monitor);

    const timing::Graph graph =
        flow::timing_graph(inputs, buffered ? Mode::kBuffered : Mode::kAsBuilt, monitor);
    timing::Timer timer(graph, read.threads);
    const Wires used = flow::time_as_read(timer, wires, monitor);
    const std::vector<timing::Path> paths = worst_paths(timer, path_count);
    command.figures() = timing_figures(timer, name_of(used));

    results::TestCase verdict{graph.chip.file, {}, {}};
    (check && timer.summary().failing > 0 ? verdict.failures : verdict.notes)
        .push_back(describe(timer.summary()));
    if (baseline) {
      const cost::Comparison comparison = baseline->compare(command.figures(), gate.tolerance);
      std::ranges::copy(comparison.changes, std::back_inserter(verdict.notes));
      std::ranges::copy(comparison.failures, std::back_inserter(verdict.failures));
    }
    if (json) {
      out.print("{}\n", Json(command.figures())
                            .set("unconstrained", unconstrained_endpoints(timer))
                            .set("paths", paths_json(graph, paths))
                            .dump());
    } else {
      write_report(out, timer, paths);
    }
    if (slacks != nullptr) write_slacks(*slacks, timer);
    if (xml != nullptr) results::write_junit(*xml, "chip-time", {&verdict, 1});
    outputs.commit(monitor);
    for (const std::string& line : verdict.notes) {
      if (json || output != "-" || line != describe(timer.summary())) monitor.note(line);
    }
    if (!verdict.failures.empty()) throw CheckFailure(verdict.failures);
  });
}
