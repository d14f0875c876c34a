#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <string>

#include "support/files.h"

namespace wireloom::bench {

/// Folders of the public data's chips/. Nothing was tuned on the last two.
inline const std::array<std::string, 6> kRealDesigns = {"riscv32i",  "tinyrocket", "bp_fe",
                                                        "ariane133", "bp_be",      "chameleon"};

/// True, after saying so, if the design's folder lacks the file.
inline bool skip_without(const std::string& design, std::string_view file) {
  return testing::skip_without_public_data(fmt::format("chips/{}/{}", design, file));
}

/// OPENROAD may name an `openroad`, which is then the peer.
inline bool has_openroad() { return std::getenv("OPENROAD") != nullptr; }

/// The start of a command line, which sets the shell's variables for the design.
inline std::string design_line(std::string_view design) {
  return fmt::format(R"sh(export CHIP="$DATA/chips/{}" JUDGE="$DATA/chips/judge.tcl"
    export PLATFORMS="$DATA/chips" OUT=.
    value() {{ awk -v key=$1 '$2 == key {{ print $3 }}' "$CHIP/design.tcl"; }}
    platform=$PLATFORMS/$(value platform)
    netlist="$CHIP/netlist.v.gz $CHIP/floorplan.def.gz"
    rules="$(echo $platform/{{lef,lib}}/* $CHIP/{{constraints.sdc,settings.tcl}}) --density $(value density)"
    )sh",
                     design);
}

}  // namespace wireloom::bench
