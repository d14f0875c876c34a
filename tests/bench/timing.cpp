// OPENROAD may name an `openroad`, whose OpenSTA then times the same files in the same run.

#include <fmt/format.h>

#include "bench/real_designs.h"
#include "bench/runner.h"
#include "timing/support.h"
#include "wireloom/base/resources.h"
#include "wireloom/timing/gradient.h"

namespace wireloom::bench {
namespace {

using testing::Slacks;
using testing::TempDir;
using timing::Mode;

// Both write slacks.tsv.
Usage time_with_ours(const TempDir& dir, const std::vector<std::string>& files, int runs) {
  std::string command = "chip-time -q --slacks-out slacks.tsv";
  for (const std::string& file : files) (command += ' ') += testing::shell_quote(file);
  return measure_command(dir, command, runs);
}

// Its seconds end with the first TNS, since writing slacks from Tcl is slow.
Usage time_with_opensta(const TempDir& dir, const std::vector<std::string>& files) {
  std::string script = "set start [clock milliseconds]\n";
  for (const auto& [ending, command] : {std::pair(".lef", "read_lef"),
                                        {".lib", "read_liberty"},
                                        {".def", "read_def"},
                                        {".sdc", "read_sdc"},
                                        {".tcl", "source"}}) {
    for (const std::string& file : files) {
      if (testing::contains(file, ending)) script += fmt::format("{} {{{}}}\n", command, file);
    }
  }
  dir.write("time.tcl", script + R"(estimate_parasitics -placement
    report_tns
    set milliseconds [expr {[clock milliseconds] - $start}]
    set table [open slacks.tsv w]
    puts $table "endpoint\tslack_ns"
    foreach pin [sta::endpoints] {
      set slack [get_property $pin slack_max]
      if {![string is double -strict $slack] || abs($slack) > 1e9} continue
      puts $table "[get_full_name $pin]\t[expr {[sta::time_ui_sta $slack] * 1e9}]"
    }
    close $table
    puts $milliseconds
  )");
  Usage usage = measure_command(dir, R"("$OPENROAD" -threads max -exit time.tcl | tail -1)");
  usage.seconds = std::stod(usage.out) / 1e3;
  return usage;
}

void print_errors(const std::string& name, const Slacks& ours, const Slacks& theirs) {
  const testing::SlackErrors errors = testing::slack_errors(ours, theirs);
  print({name + "endpoints that only one has", "pins", static_cast<double>(errors.unshared)});
  print({name + "error at 99% of endpoints", "ps", 1e3 * errors.most_ns});
  if (const double tns = testing::total_negative(theirs); tns < 0)
    print({name + "error of TNS", "%", 100 * std::abs(testing::total_negative(ours) / tns - 1), 3});
}

void time_whole(const std::string& name, const std::vector<std::string>& files, bool beside_peer) {
  const TempDir dir;
  const Usage ours = time_with_ours(dir, files, 5);
  Row time{name + "read and time", "s", ours.seconds};
  Row memory{name + "read and time", "MB", ours.peak_mb};
  if (beside_peer && has_openroad()) {
    const Slacks slacks = testing::parse_slacks(dir.read("slacks.tsv"));
    const Usage peer = time_with_opensta(dir, files);
    time = {time.measure, "s", ours.seconds, peer.seconds / 5, "OpenSTA", peer.seconds};
    memory = {memory.measure, "MB", ours.peak_mb, {}, "OpenSTA", peer.peak_mb};
    print_errors(name, slacks, testing::parse_slacks(dir.read("slacks.tsv")));
  }
  print(time);
  print(memory);
}

void time_passes(const std::string& name, const std::vector<std::string>& files,
                 std::optional<double> target_ms) {
  const flow::Inputs inputs = timing::inputs_of(files);
  for (const Mode mode : {Mode::kAsBuilt, Mode::kBuffered}) {
    const timing::Graph graph = flow::timing_graph(inputs, mode);
    timing::Timer timer(graph, default_thread_count());
    const std::string own = name + (mode == Mode::kAsBuilt ? "as built, " : "buffered, ");
    print({own + "one more pass", "ms",
           1e3 * median_seconds(9, [&] { timer.run(inputs.chip->poses); }), target_ms});
    print({own + "its gradient", "ms", 1e3 * median_seconds(9, [&] { gradient(timer); })});
  }
}

std::vector<std::string> with_file(std::vector<std::string> files, const std::string& more) {
  files.push_back(more);
  return files;
}

std::vector<std::string> placed_files(const std::string& design) {
  return with_file(testing::timing_files(design),
                   testing::public_data("chips/" + design + "/reference/placed.def.gz"));
}

void time_public_designs() {
  for (const std::string& design : kRealDesigns) {
    if (!skip_without(design, "reference/placed.def.gz"))
      time_whole(design + ": ", placed_files(design), true);
  }
}

void time_synthetic_designs() {
  for (const int cells : {150'000, 1'500'000}) {
    const TempDir dir;
    const std::vector<std::string> files = testing::write_timing_design(dir, cells);
    const std::string name = fmt::format("{} made-up cells: ", cells);
    time_whole(name, files, cells == 150'000);
    time_passes(name, files, cells == 150'000 ? std::optional(60.0) : std::nullopt);
  }
}

// The netlist from before the flow, with its cells where the flow left them.
chip::Poses poses_like(const chip::Chip& netlist, const chip::Chip& placed) {
  std::map<std::string, chip::Pose> by_name;
  for (chip::InstanceId id = 0; id < placed.instance_count(); ++id)
    by_name[placed.plain_name(id)] = placed.poses[id];
  chip::Poses poses = netlist.poses;
  for (chip::InstanceId id = 0; id < netlist.instance_count(); ++id)
    poses[id] = by_name[netlist.plain_name(id)];
  return poses;
}

// What --buffered forecasts from the synthesised netlist, beside the buffers that OpenROAD built.
void forecast_buffers() {
  for (const std::string& design : kRealDesigns) {
    if (skip_without(design, "reference/placed.def.gz")) continue;
    const std::string folder = testing::public_data("chips/" + design);
    const flow::Inputs netlist = timing::inputs_of(
        with_file(with_file(testing::timing_files(design), folder + "/netlist.v.gz"),
                  folder + "/floorplan.def.gz"));
    const flow::Inputs placed = timing::inputs_of(placed_files(design));
    const auto timed = [](const flow::Inputs& inputs, Mode mode, const chip::Poses& poses) {
      const timing::Graph graph = flow::timing_graph(inputs, mode);
      return timing::Timer(graph, default_thread_count()).run(poses);
    };
    const auto forecast = timed(netlist, Mode::kBuffered, poses_like(*netlist.chip, *placed.chip));
    const auto built = timed(placed, Mode::kAsBuilt, placed.chip->poses);
    const std::string name = design + ", buffered: ";
    print({name + "total negative slack", "ns", -forecast.tns_ns, {}, "as built", -built.tns_ns});
    print({name + "worst negative slack", "ns", -forecast.wns_ns, {}, "as built", -built.wns_ns});
  }
}

const Benchmark kTimingPublic("timing/public", time_public_designs);
const Benchmark kTimingScale("timing/scale", time_synthetic_designs);
const Benchmark kTimingBuffered("timing/buffered", forecast_buffers);

}  // namespace
}  // namespace wireloom::bench
