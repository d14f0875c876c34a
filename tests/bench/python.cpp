// The Python is the one that the build was configured with. PPO needs PyTorch in it.

#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "bench/runner.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::bench {
namespace {

constexpr std::string_view kAriane =
    R"("$DATA"/placement/ariane133_ng45/{netlist.pb.txt.gz,initial.plc})";

// Nothing if it cannot run here.
std::optional<std::string> run_python(std::string_view prepare, std::string_view arguments) {
  const testing::TempDir dir;
  if (testing::shell(dir, R"(test -x "$BUILD"/python/run)").status != 0) {
    std::puts("SKIPPED: this build has no Python package");
    return std::nullopt;
  }
  return measure_command(dir, fmt::format(R"({} && "$BUILD"/python/run {})", prepare, arguments))
      .out;
}

void print_runs(std::string_view design, std::string_view prepare, std::string_view job,
                std::string_view files) {
  const std::string out =
      run_python(prepare, fmt::format(R"("$SOURCE"/tests/bench/python_runs.py {} {})", job, files))
          .value_or("");
  for (const std::string_view line : split(out, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() != 3) continue;
    print({fmt::format("{}: {}", design, cells[0]), std::string(cells[1]),
           parse_number<double>(cells[2]).value_or(NAN)});
  }
}

bool lacks_ariane() { return testing::skip_without_public_data("placement/ariane133_ng45"); }

void speed() {
  for (const int macros : {16, 400}) {
    print_runs(fmt::format("generated, {} macros", macros),
               fmt::format("netlist-gen --macros {} --macro-share 0.2 -o n", macros), "speed", "n");
  }
  if (!lacks_ariane()) print_runs("ariane133", "true", "speed", kAriane);
}

void experts() {
  if (!lacks_ariane()) print_runs("ariane133", "true", "experts", kAriane);
}

// The program is the manual's, and plc-cost judges its result.
void ppo() {
  if (lacks_ariane()) return;
  const std::optional<std::string> out = run_python(
      R"(sed -n '/^import sys/,/^print(f"finished/p' "$SOURCE"/man/wireloom-python.7.md >ppo.py)",
      fmt::format(R"(ppo.py 60 {0} >&2 && plc-cost --check {1} ppo.plc | tail -n 1 | cut -f 6)",
                  kAriane, R"("$DATA"/placement/ariane133_ng45/netlist.pb.txt.gz)"));
  if (!out) return;
  print({"ariane133: the manual's PPO, 60 s", "proxy cost",
         parse_number<double>(trim(*out)).value_or(NAN)});
}

// The peer is pyNN.nest, if `python3` can import that.
void pynn() {
  const testing::TempDir dir;
  const bool has_nest =
      testing::shell(dir, testing::kPeerPython + "-c 'import pyNN.nest'").status == 0;
  if (!has_nest) std::puts("SKIPPED: python3 cannot import pyNN.nest");
  for (const char* network : {"coba", "coba native", "brunel"}) {
    const auto script = [&](const char* backend) {
      return fmt::format(R"("$SOURCE"/tests/bench/pynn_runs.py {} {} | grep -P '\t')", backend,
                         network);
    };
    const std::string ours = run_python("true", script("wireloom.pynn")).value_or("");
    const std::string nests =
        has_nest ? measure_command(dir, testing::kPeerPython + script("pyNN.nest")).out : "";
    const std::vector<std::string_view> own_lines = split(ours, '\n');
    const std::vector<std::string_view> peer_lines = split(nests, '\n');
    for (std::size_t line = 0; line < own_lines.size(); ++line) {
      const std::vector<std::string_view> cells = split(own_lines[line], '\t');
      if (cells.size() != 3) continue;
      Row row = {fmt::format("PyNN, {}: {}", network, cells[0]), std::string(cells[1]),
                 parse_number<double>(cells[2]).value_or(NAN)};
      if (has_nest) {
        row.peer = "pyNN.nest";
        row.peer_figure = parse_number<double>(split(peer_lines.at(line), '\t').back());
      }
      print(row);
    }
  }
}

const Benchmark kPynn("python/pynn", pynn);
const Benchmark kSpeed("python/speed", speed);
const Benchmark kExperts("python/experts", experts);
const Benchmark kPpo("python/ppo", ppo);

}  // namespace
}  // namespace wireloom::bench
