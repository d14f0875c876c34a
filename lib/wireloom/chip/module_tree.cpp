#include "wireloom/chip/module_tree.h"

namespace wireloom::chip {

ModuleTree::ModuleTree(const Chip& chip) : parents{kNone} {
  constexpr std::string_view kDividers = "/.";
  // Deeper levels count to their ancestor, or a long name would cost the square of its length.
  constexpr int kMaxDepth = 32;
  paths.intern("");
  std::string scratch;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const std::string_view name = chip.style.plain(chip.instance_names[id], scratch);
    std::uint32_t module = 0;
    std::size_t end = name.find_first_of(kDividers, 1);
    for (int depth = 0; depth < kMaxDepth && end != std::string_view::npos; ++depth) {
      const std::uint32_t child = paths.intern(name.substr(0, end));
      if (child == parents.size()) parents.push_back(module);
      module = child;
      end = name.find_first_of(kDividers, end + 1);
    }
    module_of.push_back(module);
  }
}

}  // namespace wireloom::chip
