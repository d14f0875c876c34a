// The JSON that report-table and plc-cost --baseline read. Seeds: testdata/baseline-v1.json.

#include <cstdint>

#include "wireloom/cost/baseline.h"
#include "wireloom/results/report_table.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  const std::string text(reinterpret_cast<const char*>(data), size);
  try {
    results::ReportTable table;
    table.add(InputFile::from_text("input", text), Monitor::silent());
    OutputFile out = OutputFile::in_memory();
    table.write(out, table.usual_columns());
    table.write_summary(out, table.usual_groups(), table.usual_columns());
    const cost::Baseline baseline(InputFile::from_text("input", text));
    return baseline.compare({}, {}).failures.empty() ? -1 : 0;
  } catch (const InputError&) {
    return 0;
  }
}
