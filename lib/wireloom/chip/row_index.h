#pragma once

#include <vector>

#include "wireloom/chip/chip.h"

namespace wireloom::chip {

/// The rows by their kind of site, and which cells fit which of them.
class RowIndex {
 public:
  /// The rows of one kind of site, from the bottom up and then from the left. Those that run on
  /// into each other are joined.
  struct Kind {
    std::uint32_t site;
    Xy size;
    Length step;
    std::vector<Row> rows = {};
    Use bottom_rail = Use::kGround;  ///< Of a row that lies N.
    Use top_rail = Use::kPower;
  };

  /// Which ways up a cell may lie.
  struct Sides {
    bool upright = false;
    bool upside_down = false;
  };

  /// Borrows `chip`.
  explicit RowIndex(const Chip& chip);

  [[nodiscard]] const std::vector<Kind>& kinds() const { return kinds_; }

  /// The kinds of row that the master belongs in, the one with the most sites first: those of its
  /// own site, or without any, those whose height fits.
  [[nodiscard]] std::vector<std::uint32_t> kinds_for(MasterId master) const;

  /// The row of this kind that starts at the height of `at` and holds that point, or null.
  [[nodiscard]] const Row* find(std::uint32_t kind, Xy at) const;

  /// Whether rows of this kind lie under all of `cell`.
  [[nodiscard]] bool underlies(std::uint32_t kind, const Rect& cell) const;

  /// The ways in which the master's supplies meet the rails if it starts in `row`.
  [[nodiscard]] Sides sides_for_rails(MasterId master, std::uint32_t kind, const Row& row) const;

  /// Whether gaps of one site are forbidden, since no master could fill them.
  [[nodiscard]] bool forbids_one_site_gaps() const { return forbids_one_site_gaps_; }

 private:
  void learn_rails(Kind& kind) const;

  const Chip& chip_;
  Length slack_;
  std::vector<Kind> kinds_;
  bool forbids_one_site_gaps_ = false;
};

/// What a cell's symmetry allows. One that states none may still follow its row.
OrientationSet cell_orientations(const Master& master);

/// Whether LEF58_CELLEDGESPACINGTABLE allows `gap` between two edges with these types.
bool edges_may_face(const Library& library, std::span<const std::uint32_t> first,
                    std::span<const std::uint32_t> second, Length gap);

}  // namespace wireloom::chip
