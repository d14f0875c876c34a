// OPENROAD may name an `openroad`, which then judges placements. RELEASE may name a folder with the
// Makefile.wrappers and bin/ of commit ff640e7, whose Make flow then places the same designs.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <sstream>

#include "bench/runner.h"
#include "wireloom/base/json.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

// Sets the shell's variables for one of the public designs.
std::string design_line(std::string_view design) {
  return fmt::format(R"sh(export CHIP="$DATA/chips/{}" JUDGE="$DATA/chips/judge.tcl"
    value() {{ awk -v key=$1 '$2 == key {{ print $3 }}' "$CHIP/design.tcl"; }}
    platform=$DATA/chips/$(value platform)
    netlist="$CHIP/netlist.v.gz $CHIP/floorplan.def.gz"
    rules="$(echo $platform/{{lef,lib}}/* $CHIP/{{constraints.sdc,settings.tcl}}) --density $(value density)"
    )sh",
                     design);
}

double half_perimeters(const TempDir& dir, const std::string& setup, std::string_view files) {
  const Usage checked =
      measure_command(dir, fmt::format("{}chip-check -q --json {} || [ $? = 1 ]", setup, files));
  return Json::parse(checked.out, {"chip-check"})["hpwl_um"].number().value();
}

void time_public_designs() {
  if (testing::skip_without_public_data("chips")) return;
  for (const std::string design : {"riscv32i", "tinyrocket", "bp_fe", "ariane133"}) {
    const TempDir dir;
    const std::string place =
        design_line(design) + "place-chip -q $rules $netlist $platform/power.tcl ";
    const Usage whole = measure_command(dir, place + "-o all.def");
    print(
        {design + ": with timing and cells", "s", whole.seconds, design == "ariane133" ? 180 : 60});
    print({design + ": its memory", "MB", whole.peak_mb});
    print({design + ": macros at effort 1", "s",
           measure_command(dir, place + "--effort 1 -o macros.tcl").seconds});
    print({design + ": all again with --keep", "s",
           measure_command(dir, place + "--keep all.def -o kept.def").seconds, whole.seconds / 5});
  }
}

// Neither gets Liberty or settings, which the release cannot read.
void compare_with_release() {
  if (testing::skip_without_public_data("chips")) return;
  for (const std::string design : {"riscv32i", "tinyrocket", "bp_fe", "ariane133"}) {
    const TempDir dir;
    const std::string setup = design_line(design);
    std::optional<double> their_seconds;
    std::optional<double> their_um;
    if (std::getenv("RELEASE") != nullptr) {
      dir.write("Makefile", "include $(RELEASE)/Makefile.wrappers\n");
      their_seconds = measure_command(dir, setup + R"sh(ln -s "$CHIP/netlist.v.gz" chip.v.gz
        make -s WIRELOOM_BIN="$RELEASE/bin/" LEFS="$(echo $platform/lef/*)" \
          FLOORPLAN_DEF="$CHIP/floorplan.def.gz" chip.placed.def)sh")
                          .seconds;
      their_um = half_perimeters(dir, setup, "$platform/lef/* chip.v.gz chip.placed.def");
    }
    const std::string peer = their_um ? "the release's Make flow" : "";
    for (const int effort : {1, 5}) {
      const std::string name = fmt::format("{}, effort {}: ", design, effort);
      const Usage ours = measure_command(
          dir, fmt::format("{}place-chip -q $platform/lef/* $netlist --effort {} -o ours.def",
                           setup, effort));
      print({name + "place", "s", ours.seconds,
             their_seconds ? std::optional(*their_seconds / 2) : std::nullopt, peer,
             their_seconds});
      print({name + "half perimeters", "um",
             half_perimeters(dir, setup, "$platform/lef/* ours.def"), their_um, peer, their_um});
    }
  }
}

void place_generated_designs() {
  std::optional<Usage> tenth;
  for (const int cells : {200'000, 2'000'000}) {
    const TempDir dir;
    measure_command(
        dir,
        fmt::format("netlist-gen -q --flat --cells {} --macros {} | netlist-convert -q -o chip.def",
                    cells, cells / 4000));
    const Usage placed = measure_command(dir, "place-chip -q chip.lef chip.def -o placed.def");
    Row time{fmt::format("{} cells: place", cells), "s", placed.seconds};
    Row memory{fmt::format("{} cells: its memory", cells), "MB", placed.peak_mb};
    if (tenth)
      std::tie(time.target, memory.target) = std::pair(13 * tenth->seconds, 11 * tenth->peak_mb);
    print(time);
    print(memory);
    const Usage checked = measure_command(dir, "chip-check -q chip.lef placed.def", 3);
    print({fmt::format("{} cells: read and check", cells), "s", checked.seconds, cells / 200e3});
    print(
        {fmt::format("{} cells: its memory", cells), "MB", checked.peak_mb, 300 * (cells / 200e3)});
    tenth = placed;
  }
}

// The medians over three seeds, of both our placer and OpenROAD's. `prepare` sets MACROS.
std::map<std::string, double> judged(const std::string& design, std::string_view prepare,
                                     std::string_view script = "$JUDGE") {
  std::map<std::string, std::vector<double>> runs;
  for (const int seed : {1, 2, 3}) {
    const TempDir dir;
    std::istringstream table(
        measure_command(dir, fmt::format(R"sh({}export OUT=. SEED={}; {} &&
      STEP=cells "$OPENROAD" -exit "{}" >&2 && STEP=measure "$OPENROAD" -exit "$JUDGE" >&2 &&
      [ "$(cat cells.tsv measure.tsv | grep -c 'ok$')" = 2 ] && grep -v 'ok$' measure.tsv)sh",
                                         design_line(design), seed, prepare, script))
            .out);
    std::string name;
    for (double value = 0; table >> name >> value;) runs[name].push_back(value);
  }
  std::map<std::string, double> medians;
  for (auto& [name, values] : runs) {
    std::ranges::sort(values);
    medians[name] = values[1];
  }
  medians["spread"] = 100 * (runs.at("demand").back() / runs.at("demand").front() - 1);
  return medians;
}

void judge(const std::string& design) {
  if (testing::skip_without_public_data("chips")) return;
  if (std::getenv("OPENROAD") == nullptr && testing::skip("OPENROAD names no openroad")) return;
  const std::string place =
      "export MACROS=macros.tcl PLACE_CHIP=\"place-chip $rules --seed $SEED\"; $PLACE_CHIP "
      "$netlist $platform/power.tcl -o $MACROS";
  const auto theirs = judged(design, "export MACROS=$CHIP/reference/macros_hier_rtlmp.tcl");
  for (const bool with_cells : {false, true}) {
    const auto ours =
        judged(design, place, with_cells ? "$SOURCE/tests/bench/own_cells.tcl" : "$JUDGE");
    const std::string name = design + (with_cells ? ", our cells too: " : ", our macros: ");
    const auto row = [&](const std::string& what, const char* unit, const std::string& key,
                         double share) {
      const double sign = key.find("_ns_") == std::string::npos ? 1 : -1;
      print({name + what, unit, sign * ours.at(key), sign * theirs.at(key) * share, "Hier-RTLMP",
             sign * theirs.at(key)});
    };
    row("demand", "edges", "demand", with_cells ? 0.8 : 0.88);
    row("overflow", "edges", "overflow", 1);
    row("total negative slack", "ns", "tns_ns_routes", 0.5);
    row("worst negative slack", "ns", "wns_ns_routes", 1);
    print({name + "spread of the demand", "%", ours.at("spread"), 2});
  }
}

const Benchmark kPublic("real/public", time_public_designs);
const Benchmark kRelease("real/release", compare_with_release);
const Benchmark kGenerated("real/generated", place_generated_designs);
const Benchmark kRiscv("real/judge/riscv32i", [] { judge("riscv32i"); });
const Benchmark kRocket("real/judge/tinyrocket", [] { judge("tinyrocket"); });
const Benchmark kFrontEnd("real/judge/bp_fe", [] { judge("bp_fe"); });
const Benchmark kAriane("real/judge/ariane133", [] { judge("ariane133"); });

}  // namespace
}  // namespace wireloom::bench
