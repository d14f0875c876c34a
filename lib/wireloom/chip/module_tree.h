#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::chip {

/// The hierarchy that the instances' names show. Synthesis often flattens a module but keeps its
/// name, with a "." or an escaped "/" for the divider, so those count as well.
struct ModuleTree {
  NameTable paths;                     ///< By module. The top is module 0, and has the empty path.
  std::vector<std::uint32_t> parents;  ///< By module, each before its children; kNone for the top.
  std::vector<std::uint32_t> module_of;  ///< By instance.

  explicit ModuleTree(const Chip& chip);
};

}  // namespace wireloom::chip
