// The placers on a GPU, beside this machine's processor.

#include <fmt/format.h>

#include "bench/runner.h"
#include "wireloom/base/json.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

double figure(const TempDir& dir, const std::string& key) {
  return *Json::parse(dir.read("r.json"), {"r.json"})["figures"][key].number();
}

void cells() {
  if (skip_without_gpu() || testing::skip_without_public_data("placement/adaptec1_sky130hd"))
    return;
  const TempDir dir;
  measure_command(dir,
                  R"(d="$DATA"/placement/adaptec1_sky130hd; netlist-convert --lef $d/sky130hd.tlef \
    --lef $d/sky130_fd_sc_hd_merged.lef.gz --lef $d/adaptec1_macro.lef.gz $d/adaptec1.def.gz \
    -o n.pb.txt --plc-out n.plc --floorplan-out n.floorplan)");
  const auto spread = [&](const char* device) {
    measure_command(dir, fmt::format("place-stdcells n.pb.txt n.plc --floorplan n.floorplan "
                                     "--no-legalize --device {} --report r.json -o out.plc",
                                     device));
    return std::pair(figure(dir, "global_seconds"), figure(dir, "hpwl"));
  };
  const auto [cpu_s, cpu_um] = spread("cpu");
  const auto [gpu_s, gpu_um] = spread("cuda");
  print({"adaptec1: global placement on the GPU", "s", gpu_s, 2, "--device cpu", cpu_s});
  print({"adaptec1: global placement on the GPU", "um", gpu_um, {}, "--device cpu", cpu_um});
}

void macros() {
  if (skip_without_gpu() || testing::skip_without_public_data("placement/ariane133_ng45")) return;
  const TempDir dir;
  const auto search = [&](const char* device) {
    measure_command(dir, fmt::format(R"(d="$DATA"/placement/ariane133_ng45; place-macros \
      $d/netlist.pb.txt.gz $d/initial.plc --time-limit 20 --device {} --report r.json -o out.plc)",
                                     device));
    return figure(dir, "proxy_cost");
  };
  print({"Ariane: 20 s on the GPU", "cost", search("cuda"), {}, "--device cpu", search("cpu")});
}

const Benchmark kCells("gpu-cells", cells);
const Benchmark kMacros("gpu-macros", macros);

}  // namespace
}  // namespace wireloom::bench
