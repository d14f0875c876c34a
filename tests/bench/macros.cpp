// Every placement is checked, and scored by plc-cost.

#include <fmt/format.h>

#include <algorithm>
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

  [[nodiscard]] double cost(int seconds, const std::string& flags = "") const {
    const std::string command = fmt::format(
        "place-macros n p --time-limit {} {} {} -o out && plc-cost --check --json n out", seconds,
        flags_, flags);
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
  if (!no_data()) print_ariane("60 s", Trial(ariane()).cost(60), 0.578);
}

// The IBM designs come without a placement, so for them every run is from scratch.
void published(const Chip& chip, double target, double theirs) {
  if (no_data()) return;
  const Trial trial(chip);
  print({fmt::format("{} in {} clusters: 60 s", chip.name, trial.clusters()), "proxy cost",
         trial.cost(60), target, "on another clustering (published)", theirs});
}

// No default was tuned on these.
void beside_annealing() {
  if (no_data()) return;
  for (const Chip& chip :
       {ariane_google(), ibm(3), grouped("mempool_tile", 885.390), grouped("nvdla", 2127.922),
        generated(16, "--seed 2"),
        generated(1000, "--cells 200000 --size-spread 30 --utilization 0.85 --seed 4")}) {
    const Trial trial(chip);
    const std::string baseline = "--method anneal";
    print({chip.name + ": 10 s",
           "proxy cost",
           trial.cost(10),
           {},
           baseline,
           trial.cost(10, baseline)});
  }
}

const Benchmark kSeeds("macros/ariane-10s", ariane_seeds);
const Benchmark kMinute("macros/ariane-60s", ariane_minute);
const Benchmark kGoogle("macros/google", [] { published(ariane_google(), 0.70, 0.7297); });
const Benchmark kIbm01("macros/ibm01", [] { published(ibm(1), 0.73, 0.7393); });
const Benchmark kIbm02("macros/ibm02", [] { published(ibm(2), 0.87, 0.8722); });
const Benchmark kIbm03("macros/ibm03", [] { published(ibm(3), 0.89, 0.8922); });
const Benchmark kUnseen("macros/unseen", beside_annealing);

}  // namespace
}  // namespace wireloom::bench
