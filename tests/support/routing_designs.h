#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/files.h"
#include "wireloom/base/random.h"

// Designs for the router's tests and benchmarks: a made-up one of any size, and the public ones.

namespace wireloom::testing {

/// Gcells are 3 um. The RAM blocks the three lowest of the five layers.
inline std::string routing_lef() {
  std::string lef = "VERSION 5.8 ;\nUNITS\n DATABASE MICRONS 1000 ;\nEND UNITS\n";
  const auto print = [&](std::string_view format, const auto&... values) {
    lef += fmt::format(fmt::runtime(format), values...);
  };
  for (int level = 1; level <= 5; ++level) {
    const double pitch = level <= 3 ? 0.2 : 0.4;
    if (level > 1) print("LAYER v{0}\n TYPE CUT ;\nEND v{0}\n", level - 1);
    print(
        "LAYER m{0}\n TYPE ROUTING ; DIRECTION {1} ; PITCH {2} ; WIDTH {3} ; SPACING {3} ;\nEND "
        "m{0}\n",
        level, level % 2 == 0 ? "VERTICAL" : "HORIZONTAL", pitch, pitch / 2);
  }
  for (int level = 1; level <= 4; ++level) {
    print(
        "VIA via{0} DEFAULT\n LAYER m{0} ; RECT -{2} -{2} {2} {2} ;\n LAYER v{0} ; RECT -.04 -.04 "
        ".04 .04 ;\n"
        " LAYER m{1} ; RECT -.05 -.05 .05 .05 ;\nEND via{0}\n",
        level, level + 1, level == 4 ? "0.18" : "0.05");
  }
  print(
      "VIARULE array GENERATE\n LAYER m2 ; ENCLOSURE 0 0 ;\n LAYER m3 ; ENCLOSURE 0 0 ;\n"
      " LAYER v2 ; RECT -.04 -.04 .04 .04 ; SPACING 0.2 BY 0.2 ;\nEND array\n");
  print("SITE core\n CLASS CORE ; SIZE 0.2 BY 2 ;\nEND core\n");
  const auto pin = [&](std::string_view name, bool drives, int level, double x, double y,
                       double height) {
    print(
        " PIN {0}\n  DIRECTION {1} ;\n  PORT\n   LAYER m{2} ; RECT {3:.2f} {4:.2f} {5:.2f} {6:.2f} "
        ";\n  END\n END {0}\n",
        name, drives ? "OUTPUT" : "INPUT", level, x, y, x + 0.1, y + height);
  };
  for (const std::string_view name : {"GATE", "FLOP"}) {
    print("MACRO {}\n CLASS CORE ; SIZE 1 BY 2 ; SYMMETRY X Y ; SITE core ;\n", name);
    pin("A", false, 1, 0.05, 0.4, 0.4);
    pin("B", false, 1, 0.45, 1.2, 0.4);
    pin("Z", true, 1, 0.85, 0.4, 1.2);
    if (name == "FLOP") print(" OBS\n  LAYER m2 ; RECT 0.25 0.3 0.35 1.7 ;\n END\n");
    print("END {}\n", name);
  }
  print("MACRO RAM\n CLASS BLOCK ; SIZE 28 BY 24 ; SYMMETRY X Y ;\n");
  for (int bit = 0; bit < 8; ++bit) {
    pin(fmt::format("d{}", bit), false, 3, 0, 4.05 + bit, 0.1);
    pin(fmt::format("q{}", bit), true, 2, 4.05 + bit, 23.9, 0.1);
  }
  print(" OBS\n");
  for (int level = 1; level <= 3; ++level) print("  LAYER m{} ; RECT 0.2 0 28 23.8 ;\n", level);
  return lef + " END\nEND RAM\nEND LIBRARY\n";
}

/// Cells in places of 1.4 by 2 um, with a RAM in each block of 60 by 40 places.
class RoutingDef {
 public:
  RoutingDef(int columns, int rows, std::uint64_t seed)
      : columns_(columns), rows_(rows), random_(seed), sinks_(columns * rows) {}

  std::string text(bool with_power_grid) {
    print(
        "VERSION 5.8 ;\nDESIGN mesh ;\nUNITS DISTANCE MICRONS 1000 ;\nDIEAREA ( 0 0 ) ( {} {} ) "
        ";\n",
        x(columns_ + 2), y(rows_ + 1));
    for (int row = 0; row < rows_; ++row) {
      print("ROW r{} core {} {} {} DO {} BY 1 STEP 200 0 ;\n", row, x(0), y(row),
            row % 2 == 0 ? "N" : "FS", 7 * columns_);
    }
    for (int level = 1; level <= 5; ++level) {
      const int pitch = level <= 3 ? 200 : 400;
      print(
          "TRACKS X {0} DO {1} STEP {3} LAYER m{4} ;\nTRACKS Y {0} DO {2} STEP {3} LAYER m{4} ;\n",
          pitch / 2, x(columns_ + 2) / pitch, y(rows_ + 1) / pitch, pitch, level);
    }
    section("VIAS",
            {"stack2 + VIARULE array + CUTSIZE 80 80 + LAYERS m2 v2 m3 + CUTSPACING 120 120 "
             "+ ENCLOSURE 60 60 60 60 + ROWCOL 1 4"});
    section("COMPONENTS", components());
    section("PINS",
            {fmt::format("clk + NET clk + DIRECTION INPUT + LAYER m5 ( 0 -100 ) ( 400 100 ) "
                         "+ PLACED ( 0 {} ) N",
                         y(rows_ / 2) + 200)});
    if (with_power_grid) section("SPECIALNETS", {supply("VSS", 0), supply("VDD", 1)});
    section("NETS", nets());
    return std::move(text_) + "END DESIGN\n";
  }

  /// The commands by which a flow would draw nearly that grid.
  static constexpr std::string_view kPowerGrid =
      "add_pdn_stripe -layer m1 -width 0.2 -followpins\n"
      "add_pdn_stripe -layer m4 -width 0.8 -pitch 28 -offset 7\n";

 private:
  static int x(int column) { return 2800 + 1400 * column; }
  static int y(int row) { return 2000 + 2000 * row; }

  [[nodiscard]] bool is_cell(int column, int row) const {
    const bool fits = column - column % 60 + 42 <= columns_ && row - row % 40 + 28 <= rows_;
    return !fits || column % 60 < 19 || column % 60 > 40 || row % 40 < 13 || row % 40 > 26;
  }
  [[nodiscard]] bool is_ram(int column, int row) const {
    return column % 60 == 20 && row % 40 == 14 && !is_cell(column, row);
  }

  template <typename... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

  void section(std::string_view name, const std::vector<std::string>& entries) {
    print("{} {} ;\n", name, entries.size());
    for (const std::string& entry : entries) print("- {} ;\n", entry);
    print("END {}\n", name);
  }

  // Mostly a neighbour, and now and then a cell far away.
  int cell_near(int column, int row) {
    for (;;) {
      const double reach = std::min(2 * std::pow(random_.uniform(), -0.8), 200.0);
      const int at_column = column + std::lround(random_.uniform(-reach, reach));
      const int at_row = row + std::lround(random_.uniform(-reach, reach));
      if (at_column >= 0 && at_column < columns_ && at_row >= 0 && at_row < rows_ &&
          is_cell(at_column, at_row))
        return at_row * columns_ + at_column;
    }
  }

  std::vector<std::string> components() {
    std::vector<std::string> entries;
    for (int place = 0; place < columns_ * rows_; ++place) {
      const int column = place % columns_;
      const int row = place / columns_;
      if (is_ram(column, row)) {
        const char* turn = place % 3 == 0 ? "S" : "N";
        entries.push_back(
            fmt::format("ram{} RAM + FIXED ( {} {} ) {}", place, x(column), y(row), turn));
        for (int bit = 0; bit < 8; ++bit) {
          if (bit > 1) {
            sinks_[cell_near(column, row)] += fmt::format(" ( ram{} d{} )", place, bit);
          } else {
            ram_nets_.push_back(
                fmt::format(R"(q{0}\[{1}\] ( ram{0} q{1} ) ( ram{0} d{1} ))", place, bit));
          }
        }
      }
      if (!is_cell(column, row)) continue;
      const bool is_flop = random_.chance(0.12);
      entries.push_back(fmt::format("c{} {} + PLACED ( {} {} ) {}", place,
                                    is_flop ? "FLOP" : "GATE", x(column), y(row),
                                    row % 2 == 0 ? "N" : "FS"));
      sinks_[cell_near(column, row)] += fmt::format(" ( c{} A )", place);
      (is_flop ? clock_ : sinks_[cell_near(column, row)]) += fmt::format(" ( c{} B )", place);
    }
    return entries;
  }

  std::vector<std::string> nets() {
    std::vector<std::string> entries = std::move(ram_nets_);
    entries.push_back("clk ( PIN clk )" + clock_);
    for (std::size_t place = 0; place < sinks_.size(); ++place) {
      if (!sinks_[place].empty())
        entries.push_back(fmt::format("n{0} ( c{0} Z ){1}", place, sinks_[place]));
    }
    return entries;
  }

  [[nodiscard]] std::string supply(std::string_view name, int second) const {
    std::string entry = fmt::format("{} + USE {}", name, second == 1 ? "POWER" : "GROUND");
    const char* lead = "+ ROUTED";
    for (int column = 5 + 10 * second; column < columns_; column += 20) {
      entry += fmt::format("\n {0} m4 800 ( {1} {2} ) ( * {3} )", std::exchange(lead, "NEW"),
                           x(column), y(0), y(rows_));
      entry += fmt::format("\n NEW m2 0 ( {} {} ) stack2 DO 1 BY {} STEP 0 4000", x(column),
                           y(second), (rows_ - second) / 2 + 1);
    }
    return entry;
  }

  int columns_;
  int rows_;
  RandomStream random_;
  std::string text_;
  std::vector<std::string> sinks_;  // By the place of their driver.
  std::vector<std::string> ram_nets_;
  std::string clock_;
};

/// Writes mesh.lef, and mesh.def with about that many cells.
inline void write_routing_design(const TempDir& folder, int cells, std::uint64_t seed = 1,
                                 bool with_power_grid = true) {
  const int rows = std::lround(std::sqrt(cells * 0.8));
  folder.write("mesh.lef", routing_lef());
  folder.write("mesh.def", RoutingDef(rows * 10 / 7, rows, seed).text(with_power_grid));
}

/// The LEFs and the settings of one of the public designs.
inline std::vector<std::string> technology_files(const std::string& design) {
  std::istringstream words(read_file(public_data("chips/" + design + "/design.tcl")));
  std::string platform;
  while (words >> platform && platform != "platform") {
  }
  words >> platform;
  platform = public_data("chips/" + platform);
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(platform + "/lef"))
    files.push_back(entry.path());
  std::ranges::sort(files);
  files.insert(files.end(),
               {public_data("chips/" + design + "/settings.tcl"), platform + "/power.tcl"});
  return files;
}

/// The same, and OpenROAD's placement of it.
inline std::vector<std::string> placed_design_files(const std::string& design) {
  std::vector<std::string> files = technology_files(design);
  files.push_back(public_data("chips/" + design + "/reference/placed.def.gz"));
  return files;
}

}  // namespace wireloom::testing
