// OpenROAD finishes, routes and times our macro placements and those of its own Hier-RTLMP, by the
// public data's judge.tcl.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "bench/real_designs.h"
#include "bench/runner.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/threads.h"

namespace wireloom::bench {
namespace {

enum class Placer { kHierRtlmp, kOurMacros, kOurCellsToo };

struct Run {
  Placer placer;
  int seed;  // Of both our placer and OpenROAD's cell placer.
  std::map<std::string, double> figures = {};
};

// Throws unless the power grid and check_placement pass.
void judge_run(const std::string& design, Run& run) {
  const char* macros =
      run.placer == Placer::kHierRtlmp
          ? "export MACROS=$CHIP/reference/macros_hier_rtlmp.tcl"
          : R"(export MACROS=macros.tcl PLACE_CHIP="place-chip $rules --threads 1 --seed $SEED"
               $PLACE_CHIP $netlist $platform/power.tcl -o $MACROS)";
  const char* cells =
      run.placer == Placer::kOurCellsToo ? "$SOURCE/tests/bench/own_cells.tcl" : "$JUDGE";
  const std::string command = fmt::format(R"sh({}export SEED={}; {} &&
      STEP=cells "$OPENROAD" -exit "{}" >&2 && STEP=measure "$OPENROAD" -exit "$JUDGE" >&2 &&
      [ "$(cat cells.tsv measure.tsv | grep -c 'ok$')" = 2 ] && grep -v 'ok$' measure.tsv)sh",
                                          design_line(design), run.seed, macros, cells);
  std::istringstream table(measure_command(testing::TempDir(), command).out);
  std::string name;
  for (double value = 0; table >> name >> value;) run.figures[name] = value;
}

std::vector<double> sorted_figures(const std::vector<Run>& runs, Placer placer, const char* key) {
  std::vector<double> values;
  for (const Run& run : runs) {
    if (run.placer == placer) values.push_back(run.figures.at(key));
  }
  std::ranges::sort(values);
  return values;
}

void print_medians(const std::string& name, const std::vector<Run>& runs, Placer placer) {
  const auto row = [&](const char* what, std::string_view unit, const char* key, double share) {
    const auto median = [&](Placer of) {
      const std::vector<double> values = sorted_figures(runs, of, key);
      return (unit == "ns" ? -1 : 1) * values[values.size() / 2];
    };
    const double theirs = median(Placer::kHierRtlmp);
    print({name + what, std::string(unit), median(placer), theirs * share, "Hier-RTLMP", theirs});
  };
  row("demand", "edges", "demand", placer == Placer::kOurCellsToo ? 0.8 : 0.88);
  row("overflow", "edges", "overflow", 1);
  row("total negative slack", "ns", "tns_ns_routes", 0.5);
  row("worst negative slack", "ns", "wns_ns_routes", 1);
  if (const std::vector<double> demands = sorted_figures(runs, placer, "demand");
      demands.size() > 1) {
    print({name + "spread of the demand", "%", 100 * (demands.back() / demands.front() - 1), 2});
  }
}

// Nothing is timed, so the runs share the cores.
void judge(const std::string& design, int seeds, bool with_cells) {
  if (skip_without(design, "reference/macros_hier_rtlmp.tcl")) return;
  if (!has_openroad() && testing::skip("OPENROAD names no openroad")) return;
  std::vector<Run> runs;
  if (with_cells) runs.push_back({Placer::kOurCellsToo, 1});
  for (const Placer placer : {Placer::kOurMacros, Placer::kHierRtlmp}) {
    for (int seed = 1; seed <= seeds; ++seed) runs.push_back({placer, seed});
  }
  parallel_for(runs.size(), default_thread_count(),
               [&](std::size_t index, int) { judge_run(design, runs[index]); });
  print_medians(design + ", our macros: ", runs, Placer::kOurMacros);
  if (with_cells) print_medians(design + ", our cells too: ", runs, Placer::kOurCellsToo);
}

const Benchmark kRiscv("real/judge/riscv32i", [] { judge("riscv32i", 3, true); });
const Benchmark kRocket("real/judge/tinyrocket", [] { judge("tinyrocket", 3, true); });
const Benchmark kFrontEnd("real/judge/bp_fe", [] { judge("bp_fe", 3, true); });
const Benchmark kAriane("real/judge/ariane133", [] { judge("ariane133", 1, false); });
const Benchmark kBackEnd("real/judge/bp_be", [] { judge("bp_be", 3, false); });
const Benchmark kChameleon("real/judge/chameleon", [] { judge("chameleon", 3, false); });

}  // namespace
}  // namespace wireloom::bench
