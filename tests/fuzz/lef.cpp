#include "fuzz/chip_checks.h"

#include "wireloom/formats/lefdef/def.h"

// The input comes first, so its definitions beat the sample library's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  formats::Chip chip;
  const bool accepted = fuzz::accepts([&] {
    formats::read_lef(fuzz::as_file(data, size), chip.library);
    for (const char* name : {"tech.lef", "cells.lef"})
      formats::read_lef(fuzz::sample(name), chip.library);
    formats::read_def(fuzz::sample("chip.def"), chip);
  });
  if (accepted) fuzz::check_import(chip);
  return 0;
}
