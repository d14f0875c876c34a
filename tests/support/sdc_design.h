#pragma once

#include "support/files.h"
#include "wireloom/formats/lefdef/def.h"
#include "wireloom/formats/lefdef/lef.h"
#include "wireloom/formats/liberty/liberty.h"
#include "wireloom/formats/tcl/sdc.h"

namespace wireloom::testing {

/// The placed design of testdata/timing, for scripts to constrain.
struct SdcDesign {
  SdcDesign() {
    formats::read_lef(sample("cells.lef"), chip.library);
    formats::read_def(sample("chip.def"), chip);
    liberty = formats::merge_liberty(
        {formats::read_liberty(sample("cells.lib")), formats::read_liberty(sample("ram.lib"))});
  }

  static InputFile sample(const std::string& name) { return InputFile(testdata("timing/" + name)); }

  [[nodiscard]] chip::Constraints read(
      InputFile script, Monitor& monitor = Monitor::silent(),
      double max_seconds = formats::TclInterpreter::kMaxSeconds) const {
    formats::TclInterpreter tcl(open, monitor, max_seconds);
    formats::SdcReader sdc(tcl, chip, liberty, formats::SdcReader::Purpose::kTiming, monitor);
    tcl.run(std::move(script));
    return sdc.finish();
  }

  FileOpener open = [](const std::string& path) { return InputFile(path); };
  chip::Chip chip;
  chip::Liberty liberty;
};

}  // namespace wireloom::testing
