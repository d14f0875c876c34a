// WIRELOOM_PEER_CT_PYTHON names a Python that can import Circuit Training's plc_client.

#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "bench/runner.h"

namespace wireloom::bench {
namespace {

void under_real_client() {
  if (testing::skip_without_public_data("placement/ariane133_ng45")) return;
  if (std::getenv("WIRELOOM_PEER_CT_PYTHON") == nullptr) {
    std::puts("SKIPPED: WIRELOOM_PEER_CT_PYTHON names no Python with Circuit Training");
    return;
  }
  const testing::TempDir dir;
  std::istringstream figures(
      measure_command(dir, R"("$WIRELOOM_PEER_CT_PYTHON" "$SOURCE"/tests/bench/plc_serve_client.py \
                              "$DATA"/placement/ariane133_ng45/{netlist.pb.txt.gz,legalized.plc})")
          .out);
  double trip_ms = 0;
  double query_ms = 0;
  figures >> trip_ms >> query_ms;
  print({"Ariane: a round trip", "ms", trip_ms});
  print({"Ariane: a move and the three costs", "ms", query_ms, 1});
}

const Benchmark kServe("plc-serve/client", under_real_client);

}  // namespace
}  // namespace wireloom::bench
