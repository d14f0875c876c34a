// partition-graph beside gpmetis, Mt-KaHyPar (if `python3` can import it) and published cuts.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "bench/runner.h"
#include "partition/instances.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/partition/files/hmetis.h"

namespace wireloom::bench {
namespace {

using partition::Hypergraph;
using partition::VertexId;
using testing::TempDir;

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

Run gpmetis(const TempDir& dir, const std::string& file, int k, int repeats = 1) {
  const Usage usage =
      measure_command(dir, fmt::format("gpmetis -ufactor=30 {} {}", file, k), repeats);
  const std::string label = "Edgecut:";
  return {std::stod(usage.out.substr(usage.out.find(label) + label.size())), usage.seconds,
          usage.peak_mb};
}

/// Its time leaves out the start of Python.
Run mtkahypar(const TempDir& dir, const std::string& file, int k, std::string_view preset) {
  const std::string command =
      fmt::format("python3 $SOURCE/tests/bench/partition_mtkahypar.py {} {} 0.03 {} {} | tail -1",
                  file, k, preset, default_thread_count());
  Run run;
  std::istringstream(measure_command(dir, command).out) >> run.cost >> run.seconds;
  return run;
}

bool can_run(const TempDir& dir, std::string_view probe) {
  if (testing::shell(dir, probe).status == 0) return true;
  fmt::print(stderr, "SKIPPED: the peer is missing ({} fails)\n", probe);
  return false;
}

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
         "best known (published)", best_known.cost()});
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

void split_circuits(int k) {
  const TempDir dir;
  if (testing::skip_without_public_data("partition/ibm01.hgr.gz")) return;
  if (!can_run(dir, "python3 -c 'import mtkahypar'")) return;
  Means found;
  Means usual;
  Means deterministic;
  for (int circuit = 1; circuit <= 7; ++circuit) {
    const std::string file = unpacked(dir, fmt::format("ibm0{}.hgr.gz", circuit));
    found.add(ours(dir, fmt::format("{} -k {}", file, k)));
    usual.add(mtkahypar(dir, file, k, "DEFAULT"));
    deterministic.add(mtkahypar(dir, file, k, "DETERMINISTIC"));
  }
  const std::string measure = fmt::format("ISPD98, k = {}, default", k);
  print({measure, "km1", found.cost(), usual.cost(), "Mt-KaHyPar default", usual.cost()});
  print({measure, "s", found.seconds(), deterministic.seconds(), "Mt-KaHyPar deterministic",
         deterministic.seconds()});
}

void split_graphs_fast() {
  const TempDir dir;
  if (!can_run(dir, "command -v gpmetis")) return;
  Means found;
  Means peer;
  for (const Record& row : references("ubfactor", "-")) {
    const std::string file = unpacked(dir, row.at("file"));
    found.add(ours(dir, file + " --preset fast -k " + row.at("k")));
    peer.add(gpmetis(dir, file, std::stoi(row.at("k"))));
  }
  if (found.empty()) return;
  print({"Walshaw graphs, fast", "cut", found.cost(), peer.cost(), "gpmetis", peer.cost()});
}

void split_graphs_best() {
  const TempDir dir;
  Means found;
  Means peer;
  for (const Record& row : references("ubfactor", "-")) {
    found.add(ours(dir, unpacked(dir, row.at("file")) + " --preset best -k " + row.at("k")));
    peer.add({std::stod(row.at("kahip_mean")), std::stod(row.at("kahip_cpu_s"))});
  }
  if (found.empty()) return;
  const std::string name = "KaHIP strong (stated)";
  print({"Walshaw graphs, best", "cut", found.cost(), peer.cost(), name, peer.cost()});
  print({"Walshaw graphs, best", "s", found.seconds(), 10 * peer.seconds(), name, peer.seconds()});
}

Hypergraph cube(VertexId side) {
  Hypergraph graph(side * side * side);
  for (VertexId v = 0; v < graph.vertex_count(); ++v) {
    for (const VertexId step : {1U, side, side * side}) {
      if (v / step % side + 1 < side) graph.add_net({{v, v + step}});
    }
  }
  return graph;
}

/// Each new vertex joins two earlier ones, chosen in proportion to their degrees.
Hypergraph power_law_graph(VertexId vertices) {
  RandomStream random(1);
  Hypergraph graph(vertices);
  graph.add_net({{0, 1}});
  for (VertexId v = 2; v < vertices; ++v) {
    const VertexId first = graph.pins[random.below(graph.pins.size())];
    const VertexId second = graph.pins[random.below(graph.pins.size())];
    graph.add_net({{first, v}});
    if (second != first) graph.add_net({{second, v}});
  }
  return graph;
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

/// Cells on a square, each driving one to four others, mostly near ones.
Hypergraph circuit(VertexId side) {
  RandomStream random(1);
  Hypergraph hypergraph(side * side);
  const auto near = [&](VertexId at) {
    const auto reach = static_cast<VertexId>(2 / std::sqrt(random.uniform()));
    return (at + side - reach % side + random.below(2 * reach + 1)) % side;
  };
  for (VertexId v = 0; v < side * side; ++v) {
    hypergraph.pins.push_back(v);
    for (std::uint32_t sinks = 1 + random.below(4); sinks > 0; --sinks) {
      const VertexId row = near(v / side);
      hypergraph.pins.push_back(row * side + near(v % side));
    }
    hypergraph.close_net(1);
  }
  return hypergraph;
}

void scale_up() {
  const TempDir dir;
  for (const VertexId side : {316, 1000}) {
    OutputFile out(dir.path(fmt::format("{}.hgr", side)));
    partition::write_hmetis(out, circuit(side));
    out.commit();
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
const Benchmark kTwo("partition/km1/002", [] { split_circuits(2); });
const Benchmark kEight("partition/km1/008", [] { split_circuits(8); });
const Benchmark kDozens("partition/km1/032", [] { split_circuits(32); });
const Benchmark kMany("partition/km1/128", [] { split_circuits(128); });
const Benchmark kGraphsFast("partition/graphs/fast", split_graphs_fast);
const Benchmark kGraphsBest("partition/graphs/best", split_graphs_best);
const Benchmark kGrid("partition/million/grid",
                      [] { split_million("grid", partition::grid(1000, 1000), 3); });
const Benchmark kCube("partition/million/cube", [] { split_million("cube", cube(100), 3); });
const Benchmark kPowerLaw("partition/million/power-law",
                          [] { split_million("power law", power_law_graph(1'000'000), 1); });
const Benchmark kScaling("partition/scaling", scale_up);

}  // namespace
}  // namespace wireloom::bench
