#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/formats/netlist_assembler.h"
#include "wireloom/formats/plc.h"

namespace wireloom::formats {

/// Consumes nothing.
bool looks_like_binary_graph(InputFile& file);

std::optional<PlcFile> read_binary_graph(InputFile file, NetlistAssembler& assembler);

}  // namespace wireloom::formats
