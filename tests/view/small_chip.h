#pragma once

#include <fmt/format.h>

#include "support/designs.h"
#include "support/shell.h"

namespace wireloom::testing {

constexpr std::string_view kHostileName = "</script><img src=x onerror=alert(1)><!--";

/// A folder with a design `n` on a canvas of 100 by 100, its placements `a.plc` and `b.plc`, a
/// floorplan `f` and two reports.
///
/// top/Ram_A, 20 by 20, is at (20, 20) in a.plc and mirrored at (20, 80) in b.plc. Its pin, 8 to
/// the right, drives top/ram_b at (80, 20) and the cluster at (50, 50) with weight 3. A port drives
/// both macros. The macro with the hostile name is at (80, 80), and a cell at (50, 90).
struct SmallChip : TempDir {
  SmallChip() {
    const auto macro = [](std::string_view name, std::string_view x, std::string_view y) {
      return node_text(name, {"type=macro", "width=20", "height=20", x, y});
    };
    write("n", "# FP bbox: {0 0} {100 100}\n" + macro("top/Ram_A", "x=20", "y=20") +
                   node_text("a/q", {"type=macro_pin", "macro_name=top/Ram_A", "x_offset=8",
                                     "y_offset=0", "weight=3", "input=b/d", "input=Grp_1/d"}) +
                   node_text("a/d", {"type=macro_pin", "macro_name=top/Ram_A"}) +
                   macro("top/ram_b", "x=80", "y=20") +
                   node_text("b/d", {"type=macro_pin", "macro_name=top/ram_b"}) +
                   macro("Grp_1", "x=50", "y=50") +
                   node_text("Grp_1/d", {"type=macro_pin", "macro_name=Grp_1"}) +
                   macro(kHostileName, "x=80", "y=80") +
                   node_text("clock", {"type=port", "x=0", "y=50", "input=a/d", "input=b/d"}) +
                   node_text("inverter", {"type=stdcell", "width=2", "height=2", "x=50", "y=90"}));
    write("a.plc", "0 20 20 N 0\n");
    write("b.plc", "0 20 80 FN 0\n");
    write("f",
          "wireloom-floorplan 1\nchannel 1\nkeep-out 40 0 60 10\nfence <east> 62 60 100 100\n"
          "macro top/Ram_A halo 0 0 6 0\nmacro top/ram_b fixed\n");
    const auto report = [](double last) {
      return fmt::format(
          R"({{"figures": {{"curve": [{{"seconds": 0, "moves": 0, "proxy_cost": 0.9}},
          {{"seconds": 1, "moves": 3000, "proxy_cost": 0.7}},
          {{"seconds": 4, "moves": 4000, "proxy_cost": {}}}]}}}})",
          last);
    };
    write("one.json", report(0.6));
    write("two.json", report(0.5));
  }
};

}  // namespace wireloom::testing
