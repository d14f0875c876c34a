#pragma once

#include <fmt/format.h>

#include <map>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "support/routing_designs.h"

// Designs for the timer's tests and benchmarks: a made-up one of any size, and the public ones.

namespace wireloom::testing {

/// Cells of testdata/timing in a square. Each has a depth, and reads cells of a smaller one nearby.
class TimingDef {
 public:
  TimingDef(int side, std::uint64_t seed) : side_(side), random_(seed), sinks_(side * side) {
    for (int place = 0; place < side * side; ++place)
      depths_.push_back(random_.chance(0.15) ? 0 : 1 + random_.below(kDepth));
  }

  std::string text() {
    std::string components;
    for (int place = 0; place < side_ * side_; ++place) {
      components += fmt::format("- c{} {} + PLACED ( {} {} ) N ;\n", place, connect(place),
                                place % side_ * kPitch, place / side_ * kPitch);
    }
    std::string nets = "- clk ( PIN clk )" + clock_ + " ;\n";
    for (int place = 0; place < side_ * side_; ++place) {
      nets += fmt::format("- n{0} ( c{0} {1} ){2} ;\n", place, depths_[place] == 0 ? "Q" : "Z",
                          sinks_[place]);
    }
    return fmt::format(
        "VERSION 5.8 ;\nDESIGN mesh ;\nUNITS DISTANCE MICRONS 1000 ;\n"
        "DIEAREA ( 0 0 ) ( {0} {0} ) ;\nCOMPONENTS {1} ;\n{2}END COMPONENTS\nPINS 1 ;\n"
        "- clk + NET clk + DIRECTION INPUT + LAYER m3 ( 0 0 ) ( 100 100 ) + PLACED ( 0 0 ) N ;\n"
        "END PINS\nNETS {3} ;\n{4}END NETS\nEND DESIGN\n",
        side_ * kPitch, side_ * side_, components, side_ * side_ + 1, nets);
  }

 private:
  static constexpr int kDepth = 20;
  static constexpr int kPitch = 4000;

  // Mostly a neighbour, and now and then a cell far away.
  int source_for(int place) {
    const int depth = depths_[place] == 0 ? kDepth + 1 : depths_[place];
    for (;;) {
      const double reach = std::min(3 * std::pow(random_.uniform(), -0.8), 100.0);
      const int column = place % side_ + std::lround(random_.uniform(-reach, reach));
      const int row = place / side_ + std::lround(random_.uniform(-reach, reach));
      if (std::min(column, row) < 0 || std::max(column, row) >= side_) continue;
      const int own = depths_[row * side_ + column];
      if (own < depth && (own >= depth - 5 || random_.chance(0.05))) return row * side_ + column;
    }
  }

  // Returns the cell's master.
  std::string_view connect(int place) {
    using Kind = std::pair<std::string_view, std::string_view>;  // With its inputs.
    constexpr std::array<Kind, 6> kGates = {{{"INV", "A"},
                                             {"BUF", "A"},
                                             {"NAND2", "AB"},
                                             {"AND2", "AB"},
                                             {"XOR2", "AB"},
                                             {"MUX2", "ABS"}}};
    const auto [master, inputs] =
        depths_[place] == 0 ? Kind("DFF", "D") : kGates[random_.below(kGates.size())];
    if (depths_[place] == 0) clock_ += fmt::format(" ( c{} CK )", place);
    for (const char pin : inputs)
      sinks_[source_for(place)] += fmt::format(" ( c{} {} )", place, pin);
    return master;
  }

  int side_;
  RandomStream random_;
  std::vector<int> depths_;
  std::vector<std::string> sinks_;  // By the place of their driver.
  std::string clock_;
};

/// Writes mesh.def with about that many cells, and mesh.sdc. Returns all the design's files.
inline std::vector<std::string> write_timing_design(const TempDir& folder, int cells,
                                                    double period_ns = 0.6) {
  folder.write("mesh.def", TimingDef(std::lround(std::sqrt(cells)), 1).text());
  folder.write("mesh.sdc", fmt::format("create_clock -period {} clk\n", period_ns));
  return {testdata("timing/cells.lef"), testdata("timing/cells.lib"), folder.path("mesh.def"),
          folder.path("mesh.sdc"), testdata("timing/settings.tcl")};
}

/// The LEFs, libraries, constraints and settings of one of the public designs.
inline std::vector<std::string> timing_files(const std::string& design) {
  std::vector<std::string> files = technology_files(design);
  const std::filesystem::path platform = std::filesystem::path(files.back()).parent_path();
  files.back() = public_data("chips/" + design + "/constraints.sdc");  // In place of the straps.
  const std::size_t first_library = files.size();
  for (const auto& entry : std::filesystem::directory_iterator(platform / "lib"))
    files.push_back(entry.path());
  std::ranges::sort(std::span(files).subspan(first_library));
  return files;
}

/// By endpoint.
using Slacks = std::map<std::string, double>;

/// Of a table with the columns `endpoint` and `slack_ns`.
inline Slacks parse_slacks(const std::string& table) {
  std::istringstream rows(table.substr(table.find('\n')));
  Slacks slacks;
  for (std::string name; rows >> name;) {
    std::erase(name, '\\');
    rows >> slacks[name];
  }
  return slacks;
}

inline double total_negative(const Slacks& slacks) {
  double sum = 0;
  for (const auto& [name, slack] : slacks) sum += std::min(slack, 0.0);
  return sum;
}

struct SlackErrors {
  std::size_t unshared = 0;  ///< Endpoints that only one of the two has.
  double most_ns = 0;        ///< 99% of the others differ by no more.
};

inline SlackErrors slack_errors(const Slacks& ours, const Slacks& theirs) {
  std::vector<double> errors;
  for (const auto& [name, slack] : ours) {
    if (theirs.contains(name)) errors.push_back(std::abs(slack - theirs.at(name)));
  }
  std::ranges::sort(errors);
  return {ours.size() + theirs.size() - 2 * errors.size(), errors.at(errors.size() * 99 / 100)};
}

}  // namespace wireloom::testing
