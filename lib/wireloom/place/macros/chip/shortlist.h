#pragma once

#include <vector>

#include "wireloom/place/macros/chip/coarse_placer.h"

namespace wireloom::place {

/// Cheap candidates that differ from each other. Clusters misjudge a floorplan's shape by a few per
/// cent, and like shapes alike, so a finer judge gains most from a choice of shapes.
class Shortlist {
 public:
  /// Borrows `legaliser`.
  Shortlist(const MacroLegaliser& legaliser, std::size_t size)
      : legaliser_(legaliser), size_(size) {}

  /// One that is listed already is ignored.
  void add(const MacroCandidate& candidate);

  /// The cheapest first.
  [[nodiscard]] std::vector<MacroCandidate> take();

 private:
  struct Entry {
    MacroCandidate candidate;
    std::vector<float> cover;  // By bin: its share of the macros' area.
  };

  [[nodiscard]] std::vector<float> cover_of(const MacroPoses& macros) const;

  const MacroLegaliser& legaliser_;
  std::size_t size_;
  std::vector<Entry> entries_;  // The cheapest first.
};

}  // namespace wireloom::place
