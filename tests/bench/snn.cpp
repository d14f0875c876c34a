// snn-run beside NEST, Brian2 and GeNN (if they are installed), and ENLARGE's ablations.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "bench/runner.h"
#include "support/mpirun.h"
#include "wireloom/base/json.h"
#include "wireloom/base/text.h"
#include "wireloom/snn/models/registry.h"
#include "wireloom/snn/network/network_file.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

/// An example of testdata/networks with some settings, which include the duration.
struct Case {
  std::string label;
  std::string example;
  std::vector<std::string> settings;

  [[nodiscard]] std::string path() const {
    return testing::testdata("networks/" + example + ".json");
  }

  [[nodiscard]] std::string command() const {
    std::string text = "snn-run " + testing::shell_quote(path());
    for (const std::string& setting : settings) text += " --set " + testing::shell_quote(setting);
    return text;
  }

  [[nodiscard]] snn::Network network() const {
    return snn::read_network(InputFile(path()), snn::model_schemas(), settings);
  }
};

/// The examples draw only from uniform and normal distributions.
Json plain(const snn::Value& value) {
  if (value.is_constant()) return value.mean;
  const bool uniform = value.kind == snn::Value::Kind::kUniform;
  Json json = Json::object({{"distribution", uniform ? "uniform" : "normal"}});
  if (!uniform) json.set("mean", value.mean).set("std", value.deviation);
  if (std::isfinite(value.min)) json.set("min", value.min);
  if (std::isfinite(value.max)) json.set("max", value.max);
  return json;
}

/// For the peers' scripts: scaled, with loops unrolled and formulas worked out.
Json plain(const snn::Network& network) {
  const auto names = [&](const snn::PopulationSet& set) {
    Json list = Json::array();
    for (const std::uint32_t index : set) list.push(network.populations[index].name);
    return list;
  };
  Json populations = Json::array();
  for (const snn::Population& each : network.populations) {
    Json parameters = Json::object();
    for (const auto& [name, value] : each.parameters) parameters.set(name, plain(value));
    populations.push(Json::object(
        {{"name", each.name}, {"size", each.size}, {"model", each.model}, {"params", parameters}}));
  }
  Json inputs = Json::array();
  for (const snn::Input& each : network.inputs) {
    Json entry = Json::object({{"type", "poisson"},
                               {"target", names(each.targets)},
                               {"rate", each.level},
                               {"weight", each.weight},
                               {"delay", each.delay_ms}});
    if (std::isfinite(each.stop_ms)) entry.set("stop", each.stop_ms);
    inputs.push(entry);
  }
  Json projections = Json::array();
  for (const snn::Projection& each : network.projections) {
    Json entry = Json::object({{"source", names(each.sources)},
                               {"target", names(each.targets)},
                               {"rule", "all_to_all"},
                               {"weight", plain(each.weight)},
                               {"delay", plain(each.delay_ms)}});
    if (each.rule == snn::Rule::kPairwiseBernoulli) {
      entry.set("rule", "pairwise_bernoulli").set("p", each.probability);
    } else if (each.rule == snn::Rule::kFixedIndegree) {
      entry.set("rule", "fixed_indegree").set("indegree", each.count);
    } else if (each.rule == snn::Rule::kFixedTotalNumber) {
      entry.set("rule", "fixed_total_number").set("N", each.count);
    }
    if (each.synapse) {
      Json synapse = Json::object({{"model", each.synapse->model}});
      for (const auto& [name, value] : each.synapse->parameters) synapse.set(name, value);
      entry.set("synapse", synapse);
    }
    projections.push(entry);
  }
  return Json::object({{"dt", network.dt_ms},
                       {"duration", *network.duration_ms},
                       {"seed", network.seed},
                       {"populations", populations},
                       {"inputs", inputs},
                       {"projections", projections},
                       {"record", Json::object({{"start", network.record.start_ms}})}});
}

struct Run {
  std::string name;
  double build_s = 0;
  double simulation_s = 0;
  double spikes = 0;
  double synapses = 0;
  double peak_mb = 0;
  Json figures = {};

  [[nodiscard]] double figure(const char* key) const { return figures[key].number().value(); }
};

/// The run with the median simulation time.
Run ours(const TempDir& folder, const std::string& command, int repeats = 1) {
  std::vector<Run> runs;
  for (int i = 0; i < repeats; ++i) {
    const Usage usage = measure_command(folder, command + " -o spikes.tsv --report report.json");
    const Json figures = Json::parse(folder.read("report.json"), {"report.json"})["figures"];
    const auto get = [&](const char* key) { return figures[key].number().value(); };
    runs.push_back({"ours", get("build_s"), get("simulation_s"), get("spikes"), get("synapses"),
                    usage.peak_mb, figures});
  }
  std::ranges::sort(runs, {}, &Run::simulation_s);
  return runs[runs.size() / 2];
}

bool has_module(const TempDir& folder, const std::string& name) {
  if (testing::shell(folder, testing::kPeerPython + "-c 'import " + name + "'").status == 0)
    return true;
  fmt::print("SKIPPED: {} is not installed\n", name);
  return false;
}

Run peer(const TempDir& folder, const std::string& name, const std::string& script) {
  const Usage usage = measure_command(
      folder, testing::kPeerPython + "$SOURCE/tests/bench/" + script + " | tail -1");
  Run run = {.name = name, .peak_mb = usage.peak_mb};
  std::istringstream(usage.out) >> run.build_s >> run.simulation_s >> run.spikes >> run.synapses;
  return run;
}

void print_beside(const Case& c, const Run& own, const Run& other, double wanted_speedup) {
  const double model_s = *c.network().duration_ms / 1000;
  const bool is_nest = other.name.starts_with("NEST");
  print({c.label + ": simulation", "s a model second", own.simulation_s / model_s,
         other.simulation_s / model_s / wanted_speedup, other.name, other.simulation_s / model_s});
  print({c.label + ": construction", "s", own.build_s,
         is_nest ? std::optional(other.build_s / 10) : std::nullopt, other.name, other.build_s});
  if (is_nest) print({c.label + ": memory", "MB", own.peak_mb, {}, other.name, other.peak_mb});
  // These two show that both did the same work.
  print({c.label + ": spikes", "", own.spikes, {}, other.name, other.spikes});
  print({c.label + ": synapses", "", own.synapses, {}, other.name, other.synapses});
}

/// In double precision, which is NEST's.
void beside_nest(const Case& c, int threads, int repeats = 1) {
  const TempDir folder;
  folder.write("plain.json", plain(c.network()).dump());
  const std::string flags = fmt::format(" --precision double --threads {}", threads);
  const Run own = ours(folder, c.command() + flags, repeats);
  if (!has_module(folder, "nest")) return print({c.label + ": simulation", "s", own.simulation_s});
  print_beside(c, own, peer(folder, "NEST", fmt::format("snn_nest.py plain.json {}", threads)), 10);
}

/// Brian2 and GeNN generate code for the network, in either precision.
void beside_all(const Case& c) {
  beside_nest(c, 1, 3);
  const TempDir folder;
  folder.write("plain.json", plain(c.network()).dump());
  for (const std::string precision : {"double", "single"}) {
    const Run own = ours(folder, c.command() + " --threads 1 --precision " + precision, 3);
    for (const auto& [name, module] : {std::pair("Brian2", "brian2"), {"GeNN", "pygenn"}}) {
      if (!has_module(folder, module)) continue;
      const std::string script =
          fmt::format("snn_{0}.py plain.json $BUILD/{0}-{1}-{2} {2}", module, c.example, precision);
      print_beside(c, own, peer(folder, fmt::format("{}, {}", name, precision), script), 2);
    }
  }
}

void alone(const Case& c, std::array<std::optional<double>, 3> targets = {}) {
  const Run own = ours(TempDir(), c.command() + " --threads 2");
  print({c.label + ": simulation", "s a model second", own.figure("real_time_factor"), targets[0]});
  print({c.label + ": construction", "s", own.build_s, targets[1]});
  print({c.label + ": memory", "MB", own.peak_mb, targets[2]});
  print({c.label + ": time for a synaptic event", "ns",
         1e9 * own.simulation_s / own.figure("synaptic_events")});
}

Case multi_area(const std::string& scale, const std::string& duration) {
  return {"multi-area at " + scale,
          "multi-area",
          {"tables=" + testing::public_data("snn/multi_area"), "scale=" + scale,
           "duration=" + duration}};
}

Case brunel() { return {"Brunel", "brunel", {"duration=1000"}}; }

/// The weights start at half their bound and learn slowly, so the rates stay those of Brunel's.
void plastic_brunel() {
  Case plastic = brunel();
  plastic.label = "Brunel with STDP";
  plastic.settings.emplace_back(
      R"(projections.0.synapse={"model": "stdp_synapse", "Wmax": 0.2, "lambda": 0.001})");
  const TempDir folder;
  const Run fixed = ours(folder, brunel().command() + " --threads 1", 3);
  const Run own = ours(folder, plastic.command() + " --threads 1", 3);
  print({plastic.label + ": simulation", "s a model second", own.simulation_s,
         6 * fixed.simulation_s, "static synapses", fixed.simulation_s});
  print({plastic.label + ": spikes", "", own.spikes, {}, "static synapses", fixed.spikes});
  plastic.settings.emplace_back("duration=200");
  beside_nest(plastic, 1);
}

Case microcircuit(const std::string& scale, const std::string& duration) {
  return {"microcircuit at " + scale,
          "microcircuit",
          {"scale=" + scale, "duration=" + duration, "record.start=0"}};
}

/// Over TCP on the loopback, where a message costs something, as on a network.
std::string tcp_ranks(int count) {
  return testing::mpirun(count) + "--mca btl self,tcp --mca btl_tcp_if_include lo ";
}

void print_traffic(const std::string& label, const Run& run) {
  print({label + ": simulation", "s", run.simulation_s});
  print({label + ": sent", "MB", run.figure("bytes_sent") / 1e6});
  print({label + ": messages", "", run.figure("messages")});
}

void ranks_and_threads() {
  if (testing::skip_without_mpi()) return;
  const TempDir folder;
  for (const Case& c : {Case{"CUBA", "cuba", {}}, brunel(), microcircuit("0.3", "1500")}) {
    const Run threads = ours(folder, c.command() + " --threads 2", 3);
    // These ranks have a core each, so they need not yield it.
    const std::string launch = testing::mpirun(2) + "--mca mpi_yield_when_idle 0 ";
    const Run ranks = ours(folder, fmt::format("{}{} --threads 1", launch, c.command()), 3);
    print({c.label + ": two ranks", "s", ranks.simulation_s, 1.15 * threads.simulation_s,
           "two threads", threads.simulation_s});
  }
}

void levels_and_batches() {
  if (testing::skip_without_mpi()) return;
  const TempDir folder;
  const std::string command = brunel().command();
  print_traffic("Brunel, 2 ranks of 2 threads",
                ours(folder, tcp_ranks(2) + command + " --threads 2"));
  print_traffic("Brunel, 4 ranks of 1 thread",
                ours(folder, tcp_ranks(4) + command + " --threads 1"));
  const std::string launch = tcp_ranks(2) + command;
  for (const int steps : {1, 2, 4, 8, 15}) {
    const std::string flags = fmt::format(" --threads 1 --exchange-every {}", steps);
    print_traffic("Brunel, exchange every " + counted(steps, "step"), ours(folder, launch + flags));
  }
}

void delivery_and_partitions() {
  if (testing::skip_without_mpi() || testing::skip_without_public_data("snn/multi_area")) return;
  const TempDir folder;
  const std::string network = multi_area("0.01", "300").command();
  const std::string command = tcp_ranks(2) + network + " --threads 1 ";
  print_traffic("multi-area, rings", ours(folder, command + "--delivery ring --assign even"));
  for (const char* method : {"even", "enlarge", "graph"}) {
    const Run run =
        ours(folder, command + "--delivery delay-aware --group-size 64 --assign " + method);
    print_traffic(fmt::format("multi-area, --assign {}", method), run);
    print({fmt::format("multi-area, --assign {}: partitioning", method), "s",
           run.figure("partition_s")});
  }
  if (testing::shell(folder, "command -v gpmetis").status != 0) {
    fmt::print("SKIPPED: there is no gpmetis\n");
    return;
  }
  const Usage metis = measure_command(
      folder, network + " --group-size 64 --graph-out n.graph && gpmetis n.graph 2");
  print_traffic(
      "multi-area, METIS",
      ours(folder, command + "--delivery delay-aware --group-size 64 --partition n.graph.part.2"));
  print({"multi-area, METIS: export and partitioning", "s", metis.seconds});
}

void on_the_gpu() {
  const TempDir folder;
  const std::string trial = Case{"", "cuba", {"duration=1"}}.command() + " --device cuda";
  if (testing::shell(folder, trial).status == 3) {
    fmt::print("SKIPPED: there is no GPU\n");
    return;
  }
  const Case c = {"microcircuit", "microcircuit", {"duration=10000", "record.spikes=none"}};
  const Run run = ours(folder, c.command() + " --device cuda");
  print({"microcircuit on the GPU: simulation", "s a model second", run.figure("real_time_factor"),
         0.25});
  print({"microcircuit on the GPU: construction", "s", run.build_s});
}

const Benchmark kCuba("snn/small/cuba", [] { beside_all({"CUBA", "cuba", {"duration=5000"}}); });
const Benchmark kCoba("snn/small/coba", [] { beside_all({"COBA", "coba", {"duration=2000"}}); });
const Benchmark kCobahh("snn/small/hh", [] { beside_all({"COBAHH", "cobahh", {"duration=500"}}); });
const Benchmark kBrunel("snn/small/brunel", [] {
  beside_all({"Brunel", "brunel", {"duration=400"}});
});
const Benchmark kPlastic("snn/small/plastic", plastic_brunel);
const Benchmark kMicrocircuit("snn/large/microcircuit",
                              [] { beside_nest(microcircuit("0.4", "300"), 2); });
const Benchmark kForward("snn/large/forward", [] {
  beside_nest({"Forward, 80 x 1000", "forward", {"layers=80", "duration=200"}}, 2);
});
const Benchmark kCircle("snn/large/circle", [] {
  beside_nest({"Circle, 3 x 6000", "circle", {"N=6000", "duration=400"}}, 2);
});
const Benchmark kFc("snn/large/fc", [] { beside_nest({"FC", "fc", {"duration=200"}}, 2); });
const Benchmark kMultiArea("snn/large/multi-area", [] {
  if (testing::skip_without_public_data("snn/multi_area")) return;
  beside_nest(multi_area("0.02", "150"), 2);
});
const Benchmark kFullMicrocircuit("snn/full/microcircuit", [] {
  alone({"microcircuit", "microcircuit", {"duration=2000"}}, {4.5, 10, 1600});
});
const Benchmark kFullForward("snn/full/forward", [] {
  alone({"Forward", "forward", {"duration=200"}});
});
const Benchmark kFullCircle("snn/full/circle", [] {
  alone({"Circle", "circle", {"duration=200"}});
});
const Benchmark kFullMultiArea("snn/full/multi-area", [] {
  if (!testing::skip_without_public_data("snn/multi_area")) alone(multi_area("0.2", "300"));
});
const Benchmark kRanks("snn/cluster/ranks", ranks_and_threads);
const Benchmark kLevels("snn/cluster/levels", levels_and_batches);
const Benchmark kPartitions("snn/cluster/partitions", delivery_and_partitions);
const Benchmark kGpu("gpu-snn", on_the_gpu);

}  // namespace
}  // namespace wireloom::bench
