#pragma once

#include <vector>

#include "wireloom/formats/verilog/modules.h"

namespace wireloom::formats::verilog {

constexpr int kMaxHierarchyDepth = 500;

/// A module with its instances bound to library pins and to other modules' bits.
struct LinkedModule {
  struct Leaf {
    std::uint32_t instance;
    std::uint32_t master;
    std::uint32_t end_pin;  ///< Its pins follow those of the leaf before.
  };
  struct Child {
    std::uint32_t instance;
    std::uint32_t module;
    std::uint32_t end_join;
  };

  // A bit of ours may be a constant.
  std::vector<Leaf> leaves;
  std::vector<std::pair<Bit, std::uint32_t>> leaf_pins;  ///< With an index into Library::pins.
  std::vector<Child> children;
  std::vector<std::pair<Bit, Bit>> child_joins;  ///< Our bit, then the child's.
  std::vector<std::pair<Bit, Bit>> joins;        ///< By `assign`.

  // With all that lies below it.
  double total_instances = 0;
  double total_bits = 0;
  double total_pins = 0;
  double total_name_bytes = 0;
  int depth = 0;
};

/// By module; only those below `top` are filled in. Throws for whatever keeps the design from being
/// flattened: a missing master or pin, recursion, a fault in a module, or too large a size.
std::vector<LinkedModule> link(const Modules& modules, std::uint32_t top, const Library& library,
                               Monitor& monitor);

}  // namespace wireloom::formats::verilog
