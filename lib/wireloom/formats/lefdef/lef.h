#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/formats/chip_names.h"

namespace wireloom::formats {

/// Adds a technology or macro LEF to `library`. Files may come in any order; of two definitions of
/// one name the first counts.
void read_lef(InputFile file, Library& library, Monitor& monitor = Monitor::silent());

/// Writes the layers, sites and masters, which must all have names. A pin is a small square.
void write_lef(OutputFile& out, const Library& library);

}  // namespace wireloom::formats
