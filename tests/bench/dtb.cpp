// Most measurements are a client's, and so are in dtb_runs.py.

#include <fmt/format.h>

#include <stdexcept>

#include "bench/runner.h"
#include "support/mpirun.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/snn/dtb/brain.h"
#include "wireloom/snn/gpu/device_backend.h"

namespace wireloom::bench {
namespace {

void run(std::string_view job) {
  const testing::TempDir dir;
  const std::string launcher = testing::mpirun(2);
  const testing::Outcome outcome = testing::shell(
      dir,
      fmt::format("PYTHONPATH=$BUILD/python:$SOURCE/tests/snn/server MPIRUN={} /usr/bin/python3 -B "
                  "$SOURCE/tests/bench/dtb_runs.py {}",
                  testing::shell_quote(launcher.substr(0, launcher.size() - 2)), job));
  for (const std::string_view line : split(trim(outcome.out), '\n')) {
    std::vector<std::string_view> cells = split(line, '\t');
    cells.resize(6);
    const std::optional<double> figure = parse_number<double>(cells[2]);
    if (!figure) continue;
    print({std::string(cells[0]), std::string(cells[1]), *figure, parse_number<double>(cells[3]),
           std::string(cells[4]), parse_number<double>(cells[5])});
  }
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
}

// Without the server, since a machine with a GPU may lack gRPC and Python.
void on_the_gpu() {
  using namespace snn;
  std::unique_ptr<device::Device> card;
  try {
    card = device::open(device::Kind::kCuda);
  } catch (const SystemError&) {
    return fmt::print("SKIPPED: there is no GPU\n");
  }
  const testing::TempDir dir;
  const testing::Outcome exported =
      testing::shell(dir,
                     "snn-run $TESTDATA/networks/dtb.json --set neurons=20000000 --set voxels=2000 "
                     "--tables-out net --blocks 64 --weight-type uint8");
  if (exported.status != 0) throw std::runtime_error(exported.err);
  const int threads = default_thread_count();
  dtb::Brain brain(dtb::read_tables(dtb::find_block_files(dir.path("net")), {.dt_ms = 1}, threads),
                   {.threads = threads, .backend = gpu::backend_maker(*card)});
  constexpr int kIterations = 200;
  const double seconds = median_seconds(3, [&] { brain.run(kIterations, {}); });
  print({"DTB model, 20 million neurons on the GPU", "slowdown", 1000 * seconds / kIterations, 10});
}

const Benchmark kGpu("gpu-dtb", on_the_gpu);
const Benchmark kSmall("dtb/small", [] { run("small"); });
const Benchmark kBytes("dtb/large/uint8", [] { run("large 500 uint8"); });
const Benchmark kHalves("dtb/large/half", [] { run("large 500 half"); });
const Benchmark kProjection("dtb/projection", [] {
  if (!testing::skip_without_mpi()) run("projection");
});

}  // namespace
}  // namespace wireloom::bench
