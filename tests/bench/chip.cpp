// WIRELOOM_PEER_COST may name another evaluator. It is run as `PROGRAM NETLIST PLC N`, must score
// the placement N times, and prints the seconds of one evaluation as its last line.

#include <fmt/format.h>

#include <cstdlib>

#include "bench/runner.h"
#include "wireloom/base/json.h"
#include "wireloom/base/text.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/formats/design_files.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

bool unpack_ariane(const TempDir& dir) {
  if (testing::skip_without_public_data("placement/ariane133_ng45")) return false;
  measure_command(
      dir,
      R"(cp "$DATA"/placement/ariane133_ng45/{netlist.pb.txt.gz,*.plc} . && gzip -dk netlist.pb.txt.gz)");
  return true;
}

double evaluation_seconds(const std::string& netlist, const std::string& plc) {
  const Design design = formats::load_design({netlist, plc, {}});
  cost::Evaluator evaluator(design.netlist);
  return median_seconds(201, [&] { evaluator.evaluate(design.placement, design.settings); });
}

void score() {
  const TempDir dir;
  if (!unpack_ariane(dir)) return;
  const Usage ours = measure_command(dir, "plc-cost netlist.pb.txt legalized.plc", 11);
  Row time{"Ariane: load and score", "s", ours.seconds, 0.1};
  Row memory{"Ariane: load and score", "MB", ours.peak_mb, 60};
  Row evaluation{"Ariane: one full evaluation", "ms",
                 1e3 * evaluation_seconds(dir.path("netlist.pb.txt"), dir.path("legalized.plc")),
                 0.5};
  if (const char* peer = std::getenv("WIRELOOM_PEER_COST")) {
    const std::string command = testing::shell_quote(peer) + " netlist.pb.txt legalized.plc ";
    const Usage theirs = measure_command(dir, command + "1", 5);
    time.peer = memory.peer = evaluation.peer = split(peer, '/').back();
    time.peer_figure = theirs.seconds;
    memory.peer_figure = theirs.peak_mb;
    evaluation.peer_figure = 1e3 * std::stod(measure_command(dir, command + "100 | tail -1").out);
  }
  for (const Row& row : {time, memory, evaluation}) print(row);
  print({"Ariane: load and score, from gzip", "s",
         measure_command(dir, "plc-cost netlist.pb.txt.gz legalized.plc", 11).seconds, 0.1});
}

// The two sizes take turns and the best of each counts, so that a busy moment cannot skew the
// ratio.
void scale() {
  const TempDir dir;
  measure_command(dir,
                  "netlist-gen --macros 133 -o n0 --plc-out p0 && netlist-gen --macros 1330 -o n1 "
                  "--plc-out p1");
  std::array<std::array<double, 3>, 2> figures = {{{1e9, 1e9, 1e9}, {1e9, 1e9, 1e9}}};
  for (int turn = 0; turn < 14; ++turn) {
    const std::string size = std::to_string(turn % 2);
    const Usage usage = measure_command(dir, fmt::format("plc-cost n{0} p{0}", size));
    const std::array now = {usage.seconds, usage.peak_mb,
                            1e3 * evaluation_seconds(dir.path("n" + size), dir.path("p" + size))};
    for (std::size_t i = 0; i < now.size(); ++i)
      figures[turn % 2][i] = std::min(figures[turn % 2][i], now[i]);
  }
  const std::array<std::pair<const char*, const char*>, 3> measures = {
      {{"load and score", "s"}, {"load and score", "MB"}, {"one full evaluation", "ms"}}};
  for (std::size_t i = 0; i < measures.size(); ++i) {
    print({fmt::format("1,330 macros: {}", measures[i].first), measures[i].second, figures[1][i],
           12 * figures[0][i], "ours on 133 macros", figures[0][i]});
  }
}

void move() {
  const TempDir dir;
  if (!unpack_ariane(dir)) return;
  const Json report =
      Json::parse(measure_command(dir,
                                  "place-macros netlist.pb.txt initial.plc --no-flip --chains 1 "
                                  "--threads 1 -o out.plc --report -")
                      .out,
                  {"report", 1});
  print({"Ariane: one evaluated move, all overheads included", "us",
         1e6 * *report["seconds"].number() / *report["figures"]["moves_evaluated"].number(), 5});
}

const Benchmark kScore("chip/score", score);
const Benchmark kScale("chip/scale", scale);
const Benchmark kMove("chip/move", move);

}  // namespace
}  // namespace wireloom::bench
