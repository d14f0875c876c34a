// The time and memory of place-chip.

#include <fmt/format.h>

#include "bench/real_designs.h"
#include "bench/runner.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

void time_design(const std::string& design) {
  const TempDir dir;
  const std::string place =
      design_line(design) + "place-chip -q $rules $netlist $platform/power.tcl ";
  const Usage whole = measure_command(dir, place + "-o all.def");
  print({design + ": with timing and cells", "s", whole.seconds, design == "ariane133" ? 180 : 60});
  print({design + ": its memory", "MB", whole.peak_mb});
  print({design + ": all again with --keep", "s",
         measure_command(dir, place + "--keep all.def -o kept.def").seconds, whole.seconds / 5});
  Row macros{design + ": macros at effort 1", "s",
             measure_command(dir, place + "--effort 1 -o ours.tcl").seconds};
  if (has_openroad()) {
    const std::string peer = R"(STEP=macros "$OPENROAD" -threads max -exit "$JUDGE")";
    macros.peer = "Hier-RTLMP";
    macros.peer_figure = measure_command(dir, design_line(design) + peer).seconds;
  }
  print(macros);
}

void time_public_designs() {
  for (const std::string& design : kRealDesigns) {
    if (!skip_without(design, "design.tcl")) time_design(design);
  }
}

void place_generated_designs() {
  std::optional<Usage> tenth;
  for (const int cells : {50'000, 500'000}) {
    const TempDir dir;
    measure_command(
        dir,
        fmt::format("netlist-gen -q --flat --cells {} --macros {} | netlist-convert -q -o chip.def",
                    cells, cells / 2500));
    const Usage placed = measure_command(dir, "place-chip -q chip.lef chip.def -o placed.def");
    Row time{fmt::format("{} cells: place", cells), "s", placed.seconds};
    Row memory{time.measure, "MB", placed.peak_mb};
    if (tenth)
      std::tie(time.target, memory.target) = std::pair(13 * tenth->seconds, 11 * tenth->peak_mb);
    print(time);
    print(memory);
    const Usage checked = measure_command(dir, "chip-check -q chip.lef placed.def", 3);
    const std::string check = fmt::format("{} cells: read and check", cells);
    print({check, "s", checked.seconds, cells / 200e3});
    print({check, "MB", checked.peak_mb, 300 * (cells / 200e3)});
    tenth = placed;
  }
}

const Benchmark kPublic("real/public", time_public_designs);
const Benchmark kGenerated("real/generated", place_generated_designs);

}  // namespace
}  // namespace wireloom::bench
