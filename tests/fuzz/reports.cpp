// The JSON that report-table, plc-cost --baseline and plc-view --curve read.
#include "fuzz/chip_checks.h"
#include "wireloom/cost/baseline.h"
#include "wireloom/results/report_table.h"
#include "wireloom/view/curve.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  fuzz::accepts([&] {
    results::ReportTable table;
    table.add(fuzz::as_file(data, size));
    OutputFile out = OutputFile::in_memory();
    table.write(out, table.usual_columns(), Monitor::silent());
    table.write_summary(out, table.usual_groups(), table.usual_columns(), Monitor::silent());
  });
  fuzz::accepts([&] { return cost::Baseline(fuzz::as_file(data, size)).compare({}, {}); });
  fuzz::accepts([&] { view::read_curve(fuzz::as_file(data, size)); });
  return 0;
}
