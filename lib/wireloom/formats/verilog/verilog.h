#pragma once

#include <string>
#include <vector>

#include "wireloom/formats/chip_names.h"

namespace wireloom::formats {

struct VerilogOptions {
  std::string top;
  std::string design;                ///< The DEF's: the top if `top` is empty and it is a module.
  std::vector<std::string> defines;  ///< NAME or NAME=TEXT.
};

/// Flattens gate-level Verilog into the instances, ports and nets of `chip`, whose library must
/// hold the leaf cells. Names are spelled as in a DEF; nothing is placed.
void read_verilog(std::vector<InputFile> files, const FileOpener& open,
                  const VerilogOptions& options, Chip& chip, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::formats
