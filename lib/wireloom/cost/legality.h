#pragma once

#include <string>
#include <vector>

#include "wireloom/netlist/design.h"

namespace wireloom::cost {

/// Absorbs the rounding in other tools' files. Our placers do not spend it.
constexpr double kToleranceUm = 1e-4;

/// The faults of one kind: how many, and the first few in words.
struct Faults {
  static constexpr std::size_t kMaxExamples = 10;

  std::size_t count = 0;
  std::vector<std::string> examples;

  template <typename Describe>
  void add(Describe describe) {
    if (++count <= kMaxExamples) examples.push_back(describe());
  }
};

struct Legality {
  Faults overlaps;    ///< Pairs of hard macros.
  Faults outside;     ///< Hard and soft macros that pass an edge of the canvas.
  Faults blocked;     ///< Hard macros on a blockage.
  Faults unplaced;    ///< Hard and soft macros.
  Faults violations;  ///< Of the PhysicalRules, if those are checked too.

  /// Summed over those, so that a gate sees a fault grow while their number stays.
  double overlap_um2 = 0;
  double outside_um = 0;
  double blocked_um2 = 0;

  std::vector<bool> at_fault;  ///< By node: it has a position, and is in one of those.

  // The design's own affair: worth a warning, never a failure.
  Faults among_fixed;     ///< Those that involve only fixed macros.
  Faults unplaced_other;  ///< Ports and standard cells.

  [[nodiscard]] bool legal() const {
    return overlaps.count + outside.count + blocked.count + unplaced.count + violations.count == 0;
  }

  /// Where a fault of these two nodes, or of one given twice, is to be counted.
  Faults& blame(Faults& kind, const Placement& placement, NodeId a, NodeId b);

  /// A line for each example, and one for the rest of its kind.
  [[nodiscard]] std::vector<std::string> failures() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
};

/// Soft macros and cells may overlap anything, and touching is legal.
Legality check_legality(const Netlist& netlist, const Placement& placement,
                        const Settings& settings, double tolerance_um = kToleranceUm);

}  // namespace wireloom::cost
