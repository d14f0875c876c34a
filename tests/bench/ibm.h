#pragma once

#include <fmt/format.h>

#include <array>
#include <string>

namespace wireloom::bench {

/// The command that writes ibm01, ibm02 or ibm03 to the files n and p, at the published settings.
inline std::string grouped_ibm(int number) {
  const auto [grid, groups] = std::array{std::pair{"45,41", 525}, std::pair{"30,27", 715},
                                         std::pair{"32,29", 760}}[number - 1];
  return fmt::format(
      R"(netlist-convert "$DATA"/placement/iccad04/ibm0{0}/ibm0{0}.aux --scale 100 --grid {1} --smooth 2 \
              --routes 65.957,106.957 --macro-routes 30.304,71.304 | netlist-group -k {2} --cell-area-utilization 1 -o n --plc-out p)",
      number, grid, groups);
}

}  // namespace wireloom::bench
