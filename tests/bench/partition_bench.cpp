// partition-graph beside gpmetis, Mt-KaHyPar and published cuts.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>

#include "bench/partition_suite.h"
#include "bench/runner.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/partition/files/hmetis.h"

namespace wireloom::bench {
namespace {

using partition::Hypergraph;
using partition::VertexId;
using testing::TempDir;

constexpr int kSeeds = 5;
constexpr const char* kBestKnown = "best known (published)";

using Record = std::map<std::string, std::string, std::less<>>;

/// The rows of a tab-separated table, by column name.
std::vector<Record> records(std::string_view table) {
  const std::vector<std::string_view> lines = split(trim(table), '\n');
  const std::vector<std::string_view> names = split(lines.front(), '\t');
  std::vector<Record> rows(lines.size() - 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string_view> cells = split(lines[row + 1], '\t');
    for (std::size_t i = 0; i < names.size(); ++i) rows[row].emplace(names[i], cells.at(i));
  }
  return rows;
}

/// The reference rows whose `column` has `value`; none without the public data.
std::vector<Record> references(const std::string& column, const std::string& value) {
  if (testing::skip_without_public_data("partition/expected.tsv")) return {};
  auto rows = records(testing::read_file(testing::public_data("partition/expected.tsv")));
  std::erase_if(rows, [&](const Record& row) { return row.at(column) != value; });
  return rows;
}

/// Unpacks a public file into `dir`, since the peers read no gzip, and returns its name there.
std::string unpacked(const TempDir& dir, const std::string& file) {
  std::string name = file.substr(0, file.rfind(".gz"));
  dir.write(name, testing::read_file(testing::public_data("partition/" + file)));
  return name;
}

struct Run {
  double cost = 0;
  double seconds = 0;
  double peak_mb = 0;
};

/// Geometric means of runs.
class Means {
 public:
  void add(const Run& run) { runs_.push_back(run); }
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] double cost() const { return mean(&Run::cost); }
  [[nodiscard]] double seconds() const { return mean(&Run::seconds); }
  /// The highest cost over the lowest.
  [[nodiscard]] double spread() const {
    const auto [least, most] = std::ranges::minmax(runs_, {}, &Run::cost);
    return most.cost / least.cost;
  }
  [[nodiscard]] double longest() const {
    return std::ranges::max(runs_, {}, &Run::seconds).seconds;
  }

 private:
  [[nodiscard]] double mean(double Run::*figure) const {
    double sum = 0;
    for (const Run& run : runs_) sum += std::log(run.*figure);
    return std::exp(sum / static_cast<double>(runs_.size()));
  }

  std::vector<Run> runs_;
};

Run ours(const TempDir& dir, const std::string& arguments, int repeats = 1) {
  const Usage usage = measure_command(dir, "partition-graph -o out " + arguments, repeats);
  return {std::stod(records(usage.out).at(0).at("km1")), usage.seconds, usage.peak_mb};
}

/// 0 if there is no such label.
double figure_after(const std::string& text, std::string_view label) {
  const std::size_t at = text.find(label);
  return at == std::string::npos ? 0 : std::stod(text.substr(at + label.size()));
}

Run gpmetis(const TempDir& dir, const std::string& file, int k, int repeats = 1) {
  const Usage usage =
      measure_command(dir, fmt::format("gpmetis -ufactor=30 {} {}", file, k), repeats);
  return {figure_after(usage.out, "Edgecut:"), usage.seconds, usage.peak_mb};
}

/// Its time leaves out the start of Python.
Run mtkahypar(const TempDir& dir, const std::string& file, int k, double imbalance,
              std::string_view preset, int seed) {
  const std::string command =
      fmt::format("{}$SOURCE/tests/bench/partition_mtkahypar.py {} {} {} {} {} {} | tail -1",
                  testing::kPeerPython, file, k, imbalance, preset, seed, default_thread_count());
  Run run;
  std::istringstream(measure_command(dir, command).out) >> run.cost >> run.seconds;
  return run;
}

bool can_run(const TempDir& dir, std::string_view probe) {
  if (testing::shell(dir, probe).status == 0) return true;
  fmt::print(stderr, "SKIPPED: the peer is missing ({} fails)\n", probe);
  return false;
}

bool has_mtkahypar(const TempDir& dir) {
  return can_run(dir, testing::kPeerPython + "-c 'import mtkahypar'");
}

void write_hypergraph(const std::string& path, const Hypergraph& hypergraph) {
  OutputFile out(path);
  partition::write_hmetis(out, hypergraph);
  out.commit();
}

/// The presets were tuned on these.
void bisect_circuits(const std::string& preset, double allowance, double most_seconds) {
  const TempDir dir;
  Means found;
  Means best_known;
  for (const Record& row : references("ubfactor", "2")) {
    if (row.at("k") != "2") continue;
    found.add(ours(dir, unpacked(dir, row.at("file")) + " --imbalance 0.04 --preset " + preset));
    best_known.add({std::stod(row.at("best"))});
  }
  if (found.empty()) return;
  print({"ISPD98 bisection, " + preset, "cut", found.cost(), allowance * best_known.cost(),
         kBestKnown, best_known.cost()});
  print({"ISPD98 bisection, " + preset + ", longest", "s", found.longest(), most_seconds});
}

void group_ariane() {
  if (testing::skip_without_public_data("partition/ariane133.hgr.gz")) return;
  const Run run = ours(TempDir(),
                       "$DATA/partition/ariane133.hgr.gz --fixed $DATA/partition/ariane133.fix.gz "
                       "-k 647 --min-block 75 --max-block 297");
  print({"ariane133, k = 647", "km1", run.cost, 38586, "hMETIS (published)", 38586});
  print({"ariane133, k = 647", "s", run.seconds, 10});
}

struct Circuit {
  std::string name;
  double best_cut;  ///< At an imbalance of 0.04, among the solutions that TILOS publishes.
};

/// Those that no preset was tuned on.
const std::vector<Circuit> kUnseenCircuits = {
    {"ibm09", 620},         {"ibm09.weight", 519},  {"ibm11", 1051},     {"ibm11.weight", 763},
    {"ibm13", 831},         {"ibm13.weight", 843},  {"ibm14", 1842},     {"ibm14.weight", 1687},
    {"stereo_vision", 169}, {"SLAM_spheric", 1061}, {"cholesky_mc", 282}};

Run bisection(const TempDir& dir, const std::string& file, std::string_view preset, int seed) {
  return ours(dir, fmt::format("{} --imbalance 0.04 --preset {} --seed {}", file, preset, seed));
}

void bisect_unseen(const std::string& preset, int seeds, double allowance, double most_seconds) {
  const TempDir dir;
  Means found;
  Means best_known;
  double spread = 1;
  for (const Circuit& circuit : kUnseenCircuits) {
    if (testing::skip_without_public_data("partition/" + circuit.name + ".hgr.gz")) return;
    const std::string file = unpacked(dir, circuit.name + ".hgr.gz");
    Means of_circuit;
    for (int seed = 1; seed <= seeds; ++seed) {
      const Run run = bisection(dir, file, preset, seed);
      of_circuit.add(run);
      found.add(run);
    }
    best_known.add({circuit.best_cut});
    spread = std::max(spread, of_circuit.spread());
    print(
        {circuit.name + ", " + preset, "cut", of_circuit.cost(), {}, kBestKnown, circuit.best_cut});
  }
  const std::string measure = "unseen circuits, bisection, " + preset;
  print(
      {measure, "cut", found.cost(), allowance * best_known.cost(), kBestKnown, best_known.cost()});
  print({measure, "s", found.seconds()});
  print({measure + ", longest", "s", found.longest(), most_seconds});
  if (seeds > 1) print({measure + ", worst seed over best", "times", spread, 1.1});
}

void print_beside(const std::string& measure, const Means& found, const std::string& rival,
                  const Means& peer) {
  print({measure, "km1", found.cost(), peer.cost(), "Mt-KaHyPar " + rival, peer.cost()});
  print({measure, "s", found.seconds(), peer.seconds(), "Mt-KaHyPar " + rival, peer.seconds()});
}

void bisect_awkward() {
  const TempDir dir;
  if (!has_mtkahypar(dir)) return;
  // Tuning uses those of seed 1.
  for (const auto& [name, hypergraph] : partition::awkward_inputs(250, 100)) {
    write_hypergraph(dir.path("a.hgr"), hypergraph);
    Means found;
    Means peer;
    for (int seed = 1; seed <= kSeeds; ++seed) {
      found.add(bisection(dir, "a.hgr", "default", seed));
      peer.add(mtkahypar(dir, "a.hgr", 2, 0.04, "DEFAULT", seed));
    }
    print_beside(name + ", bisection, default", found, "DEFAULT", peer);
    print({name + ", worst seed over best", "times", found.spread(), 1.1, "Mt-KaHyPar DEFAULT",
           peer.spread()});
  }
}

/// One of our presets beside one of Mt-KaHyPar's, which it is to beat in both cost and time.
void split_unseen(int k, const std::string& preset, const std::string& rival, int seeds) {
  const TempDir dir;
  if (!has_mtkahypar(dir)) return;
  Means found;
  Means peer;
  for (const std::string name : {"ibm09.hgr.gz", "stereo_vision.hgr.gz"}) {
    if (testing::skip_without_public_data("partition/" + name)) return;
    const std::string file = unpacked(dir, name);
    for (int seed = 1; seed <= seeds; ++seed) {
      found.add(ours(dir, fmt::format("{} -k {} --preset {} --seed {}", file, k, preset, seed)));
      peer.add(mtkahypar(dir, file, k, 0.03, rival, seed));
    }
  }
  print_beside(fmt::format("unseen circuits, k = {}, {}", k, preset), found, rival, peer);
}

void split_unseen(int k) {
  split_unseen(k, "default", "DEFAULT", kSeeds);
  // The other presets are too slow for several seeds.
  for (const char* rival : {"DETERMINISTIC", "QUALITY", "DETERMINISTIC_QUALITY"}) {
    split_unseen(k, "default", rival, 1);
  }
}

/// Gives each vertex three weights, which are alike within each of 16 regions.
void add_three_weights(const TempDir& dir, const std::string& file) {
  gpmetis(dir, file, 16);
  std::istringstream regions(dir.read(file + ".part.16"));
  const std::string text = dir.read(file);
  const std::vector<std::string_view> lines = split(text, '\n');
  std::size_t vertices = 0;
  std::size_t edges = 0;
  std::istringstream(std::string(lines[0])) >> vertices >> edges;
  std::string weighted = fmt::format("{} {} 010 3\n", vertices, edges);
  for (std::size_t v = 1; v <= vertices; ++v) {
    std::uint64_t region = 0;
    regions >> region;
    weighted += fmt::format("{} {} {} {}\n", mix_bits(region, 0) % 20, mix_bits(region, 1) % 20,
                            mix_bits(region, 2) % 20, lines[v]);
  }
  dir.write(file, weighted);
}

/// What the reports of one gpmetis say.
struct Tally {
  std::string program;
  Means runs = {};
  Means neighbours = {};
  double unbalanced = 0;

  /// The shell times the program, since its own start takes as long as a small graph.
  void run(const TempDir& dir, const std::string& arguments, std::string_view cost_label) {
    const std::string out =
        measure_command(dir, fmt::format("start=${{EPOCHREALTIME/[.,]}} && {} {} && echo "
                                         "microseconds: $((${{EPOCHREALTIME/[.,]}} - start))",
                                         program, arguments))
            .out;
    runs.add({figure_after(out, cost_label), figure_after(out, "microseconds:") / 1e6});
    neighbours.add({figure_after(out, "connectivity: max:")});
    const auto is_over = [&](const char* label) { return figure_after(out, label) > 1.0305; };
    unbalanced += is_over("#0:") || is_over("#1:") || is_over("#2:") ? 1 : 0;
  }
};

/// The same command line for our gpmetis and the original, and the same lines of their reports.
void stand_in(const std::string& option, bool has_three_weights = false) {
  const TempDir dir;
  if (!can_run(dir, "command -v gpmetis")) return;
  std::array<Tally, 2> tallies = {{{"$BUILD/compat/gpmetis"}, {"gpmetis"}}};
  const std::string cost = option == "-objtype=vol" ? "volume:" : "Edgecut:";
  for (const Record& row : references("ubfactor", "-")) {
    const std::string file = unpacked(dir, row.at("file"));
    if (has_three_weights) add_three_weights(dir, file);
    for (int seed = 1; seed <= kSeeds; ++seed) {
      const std::string arguments =
          fmt::format("{} -seed={} {} {}", option, seed, file, row.at("k"));
      for (Tally& tally : tallies) tally.run(dir, arguments, cost);
    }
  }
  const auto& [found, peer] = tallies;
  if (found.runs.empty()) return;
  const std::string measure = "gpmetis " + (has_three_weights ? "with three weights" : option);
  print({measure, "cost", found.runs.cost(), peer.runs.cost(), "gpmetis", peer.runs.cost()});
  print({measure, "ms", 1e3 * found.runs.seconds(), 1.5e3 * peer.runs.seconds(), "gpmetis",
         1e3 * peer.runs.seconds()});
  print({measure, "neighbours", found.neighbours.cost(), {}, "gpmetis", peer.neighbours.cost()});
  print({measure, "unbalanced", found.unbalanced, {}, "gpmetis", peer.unbalanced});
}

void split_graphs_best() {
  const TempDir dir;
  Means found;
  Means peer;
  for (const Record& row : references("ubfactor", "-")) {
    found.add(ours(dir, unpacked(dir, row.at("file")) + " --preset best -k " + row.at("k")));
    peer.add({std::stod(row.at("kahip_mean"))});
  }
  if (found.empty()) return;
  const std::string name = "KaHIP strong (stated)";
  print({"Walshaw graphs, best", "cut", found.cost(), peer.cost(), name, peer.cost()});
  print({"Walshaw graphs, best", "s", found.seconds()});
}

void write_metis(const std::string& path, const Hypergraph& graph) {
  const Hypergraph lists = partition::neighbourhoods(graph);
  OutputFile out(path);
  out.print("{} {}\n", graph.vertex_count(), graph.net_count());
  for (VertexId v = 0; v < graph.vertex_count(); ++v) {
    for (const VertexId neighbour : lists.pins_of(v).subspan(1)) out.print("{} ", neighbour + 1);
    out.write("\n");
  }
  out.commit();
}

void split_million(const std::string& name, const Hypergraph& graph, int repeats) {
  const TempDir dir;
  if (!can_run(dir, "command -v gpmetis")) return;
  write_metis(dir.path("a.graph"), graph);
  Means found;
  Means peer;
  for (const int k : {2, 8, 32}) {
    found.add(ours(dir, fmt::format("a.graph --preset fast -k {}", k), repeats));
    peer.add(gpmetis(dir, "a.graph", k, repeats));
  }
  const std::string measure = "million vertices, " + name + ", fast";
  print({measure, "cut", found.cost(), peer.cost(), "gpmetis", peer.cost()});
  print({measure, "s", found.seconds(), 1.5 * peer.seconds(), "gpmetis", peer.seconds()});
}

void scale_up() {
  const TempDir dir;
  for (const VertexId side : {316, 1000}) {
    write_hypergraph(dir.path(fmt::format("{}.hgr", side)), partition::circuit(side, 1));
  }
  for (const std::string preset : {"fast", "default"}) {
    const Run small = ours(dir, "316.hgr -k 8 --preset " + preset, 3);
    const Run large = ours(dir, "1000.hgr -k 8 --preset " + preset);
    const std::string measure = "3.5 million pins, k = 8, " + preset;
    const std::string tenth = "a tenth of the pins";
    print({measure, "s", large.seconds, 13 * small.seconds, tenth, small.seconds});
    print({measure, "MB", large.peak_mb, 11 * small.peak_mb, tenth, small.peak_mb});
  }
}

const Benchmark kBisectBest("partition/bisect/best", [] { bisect_circuits("best", 1.005, 60); });
const Benchmark kBisect("partition/bisect/default", [] { bisect_circuits("default", 1.03, 3); });
const Benchmark kAriane("partition/ariane", group_ariane);
const Benchmark kUnseen("partition/unseen/default",
                        [] { bisect_unseen("default", kSeeds, 1.04, 3); });
const Benchmark kUnseenBest("partition/unseen/best", [] { bisect_unseen("best", 1, 1.005, 60); });
const Benchmark kAwkward("partition/awkward", bisect_awkward);
const Benchmark kEight("partition/km1/008", [] { split_unseen(8); });
const Benchmark kDozens("partition/km1/032", [] { split_unseen(32); });
const Benchmark kMany("partition/km1/128", [] { split_unseen(128); });
const Benchmark kSplitBest("partition/km1/best", [] {
  for (const int k : {8, 32, 128}) split_unseen(k, "best", "HIGHEST_QUALITY", 1);
});
const Benchmark kStandIn("partition/gpmetis", [] {
  for (const char* option : {"", "-contig", "-minconn", "-objtype=vol"}) stand_in(option);
  stand_in("", true);
});
const Benchmark kGraphsBest("partition/graphs/best", split_graphs_best);
const Benchmark kGrid("partition/million/grid",
                      [] { split_million("grid", partition::grid(1000, 1000), 3); });
const Benchmark kCube("partition/million/cube",
                      [] { split_million("cube", partition::cube(100), 3); });
const Benchmark kPowerLaw("partition/million/power-law", [] {
  split_million("power law", partition::power_law_graph(1'000'000, 1), 1);
});
const Benchmark kScaling("partition/scaling", scale_up);

}  // namespace
}  // namespace wireloom::bench
