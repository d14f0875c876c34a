#include "fuzz/timing_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  constexpr double kMaxSeconds = 0.2;
  static const testing::SdcDesign design = [] {
    testing::SdcDesign own;
    own.open = [](const std::string& path) {
      return InputFile::from_text(path, "set sourced 1\n");
    };
    return own;
  }();
  chip::Constraints constraints;
  if (fuzz::accepts([&] {
        constraints = design.read(fuzz::as_file(data, size), Monitor::silent(), kMaxSeconds);
      }))
    fuzz::check_timing(design.chip, design.liberty, constraints, fuzz::mode_for(size));
  return 0;
}
