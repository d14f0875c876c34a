// Every placement is checked by plc-cost.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "bench/ibm.h"
#include "bench/runner.h"
#include "wireloom/base/json.h"
#include "wireloom/base/monitor.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::bench {
namespace {

const std::string kDesign = " --netlist-file n --init-placement p ";
const std::string kAriane =
    R"(d="$DATA"/placement/ariane133_ng45; cp "$d"/netlist.pb.txt.gz n; cp "$d"/initial.plc p)";

bool no_data() { return testing::skip_without_public_data("placement/published.tsv"); }

double number(const Json& json, std::string_view key) { return json[key].number().value_or(NAN); }

// `make` writes the design to the files n and p.
class Trial {
 public:
  explicit Trial(const std::string& make) { run(make); }

  std::string run(const std::string& command) const { return measure_command(dir_, command).out; }

  // The figures of a new run in the folder "run".
  Json learn(const std::string& flags) const {
    run("rm -rf run; rl-learn" + kDesign + flags +
        " --root-dir run --report r && plc-cost --check n run/*/best.plc");
    return figures();
  }

  Json evaluate(const std::string& flags) const {
    run("rl-eval" + kDesign + flags + " -o out --report r && plc-cost --check n out");
    return figures();
  }

  // A column of the latest run's table.
  [[nodiscard]] std::vector<double> metric(const std::string& name) const {
    const std::string text = run("cat run/*/metrics.tsv");
    const std::vector<std::string_view> rows = split(trim(text), '\n');
    const std::vector<std::string_view> names = split(rows[0], '\t');
    const auto column = std::ranges::find(names, name) - names.begin();
    std::vector<double> values;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      values.push_back(parse_number<double>(split(rows[i], '\t').at(column)).value_or(NAN));
    }
    return values;
  }

  [[nodiscard]] const testing::TempDir& dir() const { return dir_; }

 private:
  [[nodiscard]] Json figures() const { return Json::parse(dir_.read("r"), {"r", 1})["figures"]; }

  testing::TempDir dir_;
};

Json best_of(const Json& figures) { return figures["best"].items()[0]; }

void print_costs(const std::string& measure, const Json& result,
                 std::optional<double> target = {}) {
  print({measure, "proxy cost", number(result, "proxy_cost"), target, "before finishing",
         number(result["before_finishing"], "proxy_cost")});
}

// Each baseline is finished as often as the learner was, and as it was.
void baselines(const Trial& trial, int passes) {
  for (const char* baseline : {"random", "wires", "masks", "reward"}) {
    print_costs(
        fmt::format("ariane133: {}, {} passes", baseline, passes),
        trial.evaluate(fmt::format("--rule {} --passes {} --samples 200", baseline, passes)));
  }
}

void minute() {
  if (no_data()) return;
  const Trial trial(kAriane);
  int passes = 0;
  for (int seed = 1; seed <= 3; ++seed) {
    const Json figures = trial.learn(fmt::format("--time-limit 60 --seed {}", seed));
    print_costs(fmt::format("ariane133: 60 s, seed {}", seed), best_of(figures), 0.640);
    print({"ariane133: an episode, learning and finishing included", "ms",
           1000 / number(figures, "episodes_per_second"), 1000.0 / 300});
    passes = std::max(passes, 2 + static_cast<int>(number(figures, "iterations")) / 50);
  }
  baselines(trial, passes);
}

void circuit_training() {
  if (no_data()) return;
  const Json figures = Trial(kAriane).learn(
      "--policy ct --std-cell-placer-mode fd --num-iterations 1 --finish-moves 0");
  print({"ariane133: an episode of --policy ct, learning included", "ms",
         1000 / number(figures, "episodes_per_second")});
}

void transfer() {
  if (no_data()) return;
  const Trial trial(kAriane);
  std::string designs;
  for (const int macros : {40, 64, 96}) {
    trial.run(
        fmt::format("netlist-gen --macros {0} --seed {0} --size-spread 1.5 -o n{0} --plc-out g && "
                    "place-macros n{0} g --effort 0.3 --chains 1 -o p{0}",
                    macros));
    designs += fmt::format(" --netlist-file n{0} --init-placement p{0}", macros);
  }
  trial.run("rl-learn" + designs + " --root-dir pre --reanchor=false --num-iterations 100");
  print_costs("ariane133: pre-trained, with no training",
              trial.evaluate("--policy-file pre/111/policy.bin"));
  for (int seed = 1; seed <= 3; ++seed) {
    const auto episodes = [&](const std::string& start) {
      const Json figures = trial.learn(
          fmt::format("{} --seed {} --target-cost 0.640 --finish-interval 5", start, seed));
      return figures["ending"].text() == "target cost" ? number(figures, "episodes") : HUGE_VAL;
    };
    const double scratch = episodes("");
    print({fmt::format("ariane133: pre-trained, to 0.640, seed {}", seed), "episodes",
           episodes("--init-policy pre/111"), scratch / 4, "from scratch", scratch});
  }
}

// Each rule has as many passes as the policy, on the plain grid and under the policy's own rules.
void shipped_on(const std::string& name, const std::string& make) {
  const Trial trial(make);
  const Stopwatch clock;
  const double ours = number(trial.evaluate(""), "proxy_cost");
  print({name + ": the shipped policy", "s", clock.seconds(), 4});
  for (const char* rules : {"", " --subdivision 4 --flips --window 32"}) {
    for (const char* rule : {"wires", "masks", "reward"}) {
      const Json greedy = trial.evaluate(fmt::format("--rule {}{} --passes 10", rule, rules));
      print({name + ": 10 passes",
             "proxy cost",
             ours,
             {},
             fmt::format("{}{}", rule, rules),
             number(greedy, "proxy_cost")});
    }
  }
}

void shipped() {
  if (no_data()) return;
  shipped_on("ariane133", kAriane);
  shipped_on("ibm01", grouped_ibm(1));
  shipped_on("ibm02", grouped_ibm(2));
  shipped_on("ibm03", grouped_ibm(3));
}

void nine_runs() {
  if (no_data()) return;
  const Trial trial(R"(d="$DATA"/placement/ariane_google
    netlist-convert --lef "$d"/ariane.lef "$d"/ariane.def.gz --free '*' --grid 35,33 --routes 70.33,74.51 \
      --macro-routes 51.79,51.79 --smooth 2 | netlist-group -k 610 -o google.pb.txt --plc-out google.plc)");
  trial.dir().write("Makefile", R"(include $(SOURCE)/Makefile.wrappers
WIRELOOM_BIN = $(BUILD)/bin/
RL_LEARN_FLAGS = --density-weight 1 --num-iterations 50 --finish-interval 25
RL_EVAL_FLAGS = --cd-finetune
TERMS = wirelength_cost congestion_cost density_cost
COLUMNS = $(addprefix before_descent.,$(TERMS)) $(addprefix figures.,$(TERMS))
REPORT_TABLE_FLAGS = --summary --columns $(shell echo $(COLUMNS) | tr ' ' ,)
nine.table.tsv: $(addsuffix .learned.plc,$(call wireloom-sweep,google,seed,1 2 3 4 5 6 7 8 9))
)");
  std::fputs(trial.run("make -s nine.table.tsv && cat nine.table.tsv").c_str(), stdout);
}

// Of Ariane's size, in minibatches of its published run.
void on_the_gpu() {
  const Trial trial("netlist-gen --macros 133 --macro-share 0.4 --size-spread 1 -o n --plc-out p");
  if (testing::shell(
          trial.dir(),
          "rl-learn" + kDesign + "--root-dir probe --device cuda --finish-moves 0 --pause-after 0")
          .status == 3) {
    std::puts("SKIPPED: there is no GPU");
    return;
  }
  for (const char* policy : {"ct", "small"}) {
    const auto step_ms = [&](const char* device) {
      trial.learn(fmt::format(
          "--policy {} --device {} --std-cell-placer-mode fd --finish-moves 0 --num-iterations 3 "
          "--num-episodes-per-iteration 64 --num-epochs 4 --per-replica-batch-size 1024",
          policy, device));
      return 1000 / trial.metric("step_per_sec").back();
    };
    const double cpu = step_ms("cpu");
    print({fmt::format("{}: a training step on the GPU", policy), "ms", step_ms("cuda"),
           policy == std::string("ct") ? std::optional(cpu / 10) : std::nullopt, "our CPU path",
           cpu});
  }
}

const Benchmark kShipped("rl/shipped", shipped);
const Benchmark kMinute("rl/minute", minute);
const Benchmark kCt("rl/ct", circuit_training);
const Benchmark kTransfer("rl/transfer", transfer);
const Benchmark kNine("rl/nine-runs", nine_runs);
const Benchmark kGpu("gpu-rl", on_the_gpu);

}  // namespace
}  // namespace wireloom::bench
