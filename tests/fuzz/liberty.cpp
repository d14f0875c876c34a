#include "fuzz/timing_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  static const testing::SdcDesign design;
  static const chip::Constraints constraints = design.read(testing::SdcDesign::sample("chip.sdc"));
  chip::Liberty liberty;
  if (!fuzz::accepts([&] { liberty = formats::read_liberty(fuzz::as_file(data, size)); })) return 0;
  fuzz::check_timing(design.chip, formats::merge_liberty({std::move(liberty), design.liberty}),
                     constraints, fuzz::mode_for(size));
  return 0;
}
