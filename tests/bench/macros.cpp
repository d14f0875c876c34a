// WIRELOOM_PEER_PLACER may name a program that takes the arguments of place-macros, such as an
// earlier build of it. Every placement is checked, and scored by plc-cost.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "bench/ibm.h"
#include "bench/runner.h"
#include "wireloom/base/json.h"
#include "wireloom/base/text.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

// `make` writes the design to the files n and p. Its settings are those of the published figure.
struct Chip {
  std::string name;
  std::string make;
  std::string flags = {};
};

Chip ariane() {
  return {
      "ariane133",
      R"(cp "$DATA"/placement/ariane133_ng45/netlist.pb.txt.gz n; cp "$DATA"/placement/ariane133_ng45/initial.plc p)",
      "--no-flip"};
}

Chip ariane_google() {
  return {
      "ariane_google",
      R"(d="$DATA"/placement/ariane_google; netlist-convert --lef "$d"/ariane.lef "$d"/ariane.def.gz --free '*' \
      --grid 35,33 --routes 70.33,74.51 --macro-routes 51.79,51.79 --smooth 2 | netlist-group -k 610 -o n --plc-out p)"};
}

Chip ibm(int number) { return {fmt::format("ibm0{}", number), grouped_ibm(number)}; }

// On the square canvas of the published results.
Chip grouped(const std::string& name, double side_um) {
  return {
      name,
      fmt::format(
          R"(netlist-group "$DATA"/placement/{0}_ng45/flat.pb.txt.gz --canvas {1},{1} -o n --plc-out p)",
          name, side_um)};
}

Chip generated(int macros, const std::string& flags) {
  return {fmt::format("generated, {} macros", macros),
          fmt::format("netlist-gen --macros {} {} -o n --plc-out p", macros, flags)};
}

class Trial {
 public:
  explicit Trial(const Chip& chip) : flags_(chip.flags) { measure_command(dir_, chip.make); }

  [[nodiscard]] double cost(int seconds, const std::string& flags = "",
                            const std::string& placer = "place-macros") const {
    const std::string command =
        fmt::format("{} n p --time-limit {} {} {} -o out && plc-cost --check --json n out",
                    testing::shell_quote(placer), seconds, flags_, flags);
    return *Json::parse(measure_command(dir_, command).out, {"plc-cost", 1})["proxy_cost"].number();
  }

  [[nodiscard]] std::string clusters() const {
    return std::string(trim(measure_command(dir_, "sed -n 's/^# SOFT_MACROs *://p' p").out));
  }

 private:
  TempDir dir_;
  std::string flags_;
};

bool no_data() { return testing::skip_without_public_data("placement/published.tsv"); }

void print_ariane(const std::string& measure, double cost, double target) {
  print({"ariane133: " + measure, "proxy cost", cost, target, "Ada Place (published)", 0.5902});
}

void ariane_seeds() {
  if (no_data()) return;
  const Trial trial(ariane());
  std::vector<double> costs;
  for (int seed = 1; seed <= 5; ++seed)
    costs.push_back(trial.cost(10, fmt::format("--seed {}", seed)));
  std::sort(costs.begin(), costs.end());
  print_ariane("10 s, median of five seeds", costs[2], 0.586);
  print({"ariane133: 10 s, worst seed above the best", "%", 100 * (costs[4] / costs[0] - 1), 1});
  print_ariane("10 s from scratch", trial.cost(10, "--from-scratch"), 0.586 * 1.01);
}

void ariane_minute() {
  if (no_data()) return;
  const Trial trial(ariane());
  print_ariane("60 s", trial.cost(60), 0.578);
  print_ariane("60 s from scratch", trial.cost(60, "--from-scratch"), 0.578 * 1.01);
}

void ariane_long() {
  if (!no_data()) print_ariane("10 minutes", Trial(ariane()).cost(600), 0.573);
}

void baselines() {
  if (no_data()) return;
  const Trial trial(ariane());
  const double ours = trial.cost(10);
  for (const std::string method : {"anneal", "descent"}) {
    print({"ariane133: 10 s",
           "proxy cost",
           ours,
           {},
           "--method " + method,
           trial.cost(10, "--method " + method)});
  }
}

// The IBM designs come without a placement, so for them every run is from scratch.
void published(const Chip& chip, int seconds, double target, double best,
               const std::string& flags = "") {
  if (no_data()) return;
  const Trial trial(chip);
  print({fmt::format("{} in {} clusters: {} s {}", chip.name, trial.clusters(), seconds, flags),
         "proxy cost", trial.cost(seconds, flags), target, "best on another clustering (published)",
         best});
}

// Cells are placed and legalised around the design's own macros, and around ours.
void physical(const std::string& name, const std::string& convert) {
  if (no_data()) return;
  const TempDir dir;
  measure_command(dir, fmt::format(R"(cd "$DATA"/placement && netlist-convert {} --free '*' \
      -o "$OLDPWD"/n.gz --plc-out "$OLDPWD"/p --floorplan-out "$OLDPWD"/f && cd "$OLDPWD" &&
      netlist-group n.gz p --floorplan f --preset fast -o gn --plc-out gp --map-out map &&
      place-macros gn gp --floorplan f --time-limit 10 -o placed && plc-cost --check gn placed --floorplan f)",
                                   convert));
  const auto judge = [&](const std::string& flags) {
    const std::string cells = "place-stdcells n.gz p --floorplan f -o out --report - " + flags;
    const Json placed = Json::parse(measure_command(dir, cells).out, {"place-stdcells", 1});
    const Json scored =
        Json::parse(measure_command(dir, "plc-cost --json n.gz out").out, {"plc-cost", 1});
    return std::pair(placed["figures"]["hpwl"].number().value(),
                     scored["congestion_cost"].number().value());
  };
  const auto own = judge("");
  const auto ours = judge("--grouped gn --grouped-plc placed --map map --use-current-loc");
  print({name + ": flat legal wirelength", "um", ours.first, own.first, "the design's own macros",
         own.first});
  print({name + ": flat congestion cost", "share", ours.second, own.second,
         "the design's own macros", own.second});
}

void compare(const std::vector<Chip>& chips, const std::string& half) {
  constexpr int kSeconds = 10;
  const char* peer = std::getenv("WIRELOOM_PEER_PLACER");
  double log_ratio = 0;
  for (const Chip& chip : chips) {
    const Trial trial(chip);
    Row row{fmt::format("{}: {} s", chip.name, kSeconds), "proxy cost", trial.cost(kSeconds)};
    if (peer != nullptr) {
      row.peer = split(peer, '/').back();
      row.peer_figure = trial.cost(kSeconds, "", peer);
      log_ratio += std::log(row.ours / *row.peer_figure);
    }
    print(row);
  }
  if (peer != nullptr)
    print({half + ": geometric mean", "ratio",
           std::exp(log_ratio / static_cast<double>(chips.size()))});
}

void tuned_half() {
  if (no_data()) return;
  compare({ariane(), ibm(1), ibm(2), generated(133, "--seed 1"),
           generated(400, "--cells 100000 --size-spread 100 --utilization 0.85 --seed 3")},
          "tuned on");
}

void unseen_half() {
  if (no_data()) return;
  compare({ariane_google(), ibm(3), grouped("mempool_tile", 885.390), grouped("nvdla", 2127.922),
           generated(16, "--seed 2"),
           generated(1000, "--cells 200000 --size-spread 30 --utilization 0.85 --seed 4")},
          "not tuned on");
}

const Benchmark kSeeds("macros/ariane-10s", ariane_seeds);
const Benchmark kMinute("macros/ariane-60s", ariane_minute);
const Benchmark kLong("macros/ariane-600s", ariane_long);
const Benchmark kBaselines("macros/baselines", baselines);
const Benchmark kGoogle("macros/google", [] {
  published(ariane_google(), 30, 0.70, 0.7297);
  published(ariane_google(), 30, 0.70 * 1.01, 0.7297, "--from-scratch");
});
const Benchmark kIbm01("macros/ibm01", [] { published(ibm(1), 60, 0.73, 0.735); });
const Benchmark kIbm02("macros/ibm02", [] { published(ibm(2), 300, 0.87, 0.8722); });
const Benchmark kIbm03("macros/ibm03", [] { published(ibm(3), 60, 0.89, 0.8922); });
const Benchmark kPhysicalGoogle("macros/physical-google", [] {
  physical("ariane_google", "--lef ariane_google/ariane.lef ariane_google/ariane.def.gz");
});
const Benchmark kPhysicalMempool("macros/physical-mempool", [] {
  physical("mempool_tile",
           "$(printf -- '--lef %s ' nangate45/*.lef) "
           "mempool_tile_ng45/{mempool_tile_wrap.v.gz,floorplan_placed_macros.def.gz}");
});
const Benchmark kPhysicalAdaptec("macros/physical-adaptec1", [] {
  physical("adaptec1",
           "$(printf -- '--lef %s ' adaptec1_sky130hd/*lef*) adaptec1_sky130hd/adaptec1.def.gz");
});
const Benchmark kTuned("macros/suite-tuned", tuned_half);
const Benchmark kUnseen("macros/suite-unseen", unseen_half);

}  // namespace
}  // namespace wireloom::bench
