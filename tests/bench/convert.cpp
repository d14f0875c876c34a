// KLayout is the peer where it is installed. It only reads the DEF, and writes nothing.

#include <fmt/format.h>

#include "bench/runner.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

constexpr std::string_view kOutputs = " -o net.pb.txt --plc-out net.plc";

void compare(const TempDir& dir, const std::string& name, const std::string& stem, double target_s,
             double target_mb, int runs) {
  const Usage ours =
      measure_command(dir, fmt::format("netlist-convert {0}.lef {0}.def{1}", stem, kOutputs), runs);
  Row time{name + ": DEF to netlist", "s", ours.seconds, target_s};
  Row memory{time.measure, "MB", ours.peak_mb, target_mb};
  if (testing::shell(dir, "command -v klayout").status == 0) {
    dir.write("read.py", fmt::format("import pya\npya.Layout().read('{}.def')\n", stem));
    const Usage theirs = measure_command(dir, "klayout -b -r read.py", std::min(runs, 3));
    time.peer = memory.peer = "KLayout, reading only";
    time.peer_figure = theirs.seconds;
    memory.peer_figure = theirs.peak_mb;
  }
  print(time);
  print(memory);
  const std::string back = fmt::format(
      "netlist-convert {0}.lef {0}.def net.pb.txt net.plc --with-cells -o back.def", stem);
  print({name + ": flat netlist back to DEF", "s", measure_command(dir, back, runs).seconds});
}

void def() {
  if (testing::skip_without_public_data("placement/ariane_google")) return;
  const TempDir dir;
  measure_command(dir, R"(cp "$DATA"/placement/ariane_google/ariane.* . && gzip -d ariane.def.gz)");
  compare(dir, "Google's Ariane", "ariane", 0.6, 150, 7);
}

void verilog() {
  if (testing::skip_without_public_data("placement/mempool_tile_ng45")) return;
  const TempDir dir;
  measure_command(
      dir,
      R"(cd "$DATA"/placement && cp nangate45/*.lef mempool_tile_ng45/{*.v.gz,floorplan.def.gz} ~- && gzip -d ~-/*.gz)");
  const Usage usage =
      measure_command(dir, fmt::format("netlist-convert *.lef *.v floorplan.def{}", kOutputs), 7);
  print({"MemPool: Verilog to netlist", "s", usage.seconds, 1});
  print({"MemPool: Verilog to netlist", "MB", usage.peak_mb});
}

void million() {
  const TempDir dir;
  measure_command(dir, "netlist-gen --flat --cells 1000000 | netlist-convert -o big.def");
  compare(dir, "a million cells", "big", 8, 1000, 1);
}

const Benchmark kDef("convert/def", def);
const Benchmark kVerilog("convert/verilog", verilog);
const Benchmark kMillion("convert/million", million);

}  // namespace
}  // namespace wireloom::bench
