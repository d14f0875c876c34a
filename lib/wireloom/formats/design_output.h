#pragma once

#include "wireloom/base/outputs.h"
#include "wireloom/formats/netlist_file.h"

namespace wireloom::formats {

/// A new design's netlist and placement: two files, or one stream without `plc_path`. Borrows
/// `outputs`.
class DesignOutput {
 public:
  DesignOutput(Outputs& outputs, const std::string& path,
               const std::optional<std::string>& plc_path) {
    if (plc_path == path) throw UsageError("-o and --plc-out name the same file");
    netlist_ = &outputs.open(path);
    plc_ = plc_path ? outputs.open(plc_path) : netlist_;
  }

  void write(const Design& design) {
    write_netlist(*netlist_, design);
    write_plc(*plc_, design);
  }

 private:
  OutputFile* netlist_;
  OutputFile* plc_;
};

}  // namespace wireloom::formats
