#pragma once

#include <memory>

#include "wireloom/flow/chip_writer.h"
#include "wireloom/flow/loaded_design.h"

namespace wireloom::flow {

/// The real side of a LoadedDesign: the files as they were read, and one placement of them.
class RealDesign {
 public:
  /// `inputs` were read for timing.
  RealDesign(Inputs inputs, LoadOptions options);

  [[nodiscard]] const Chip& chip() const { return *source_->inputs.chip; }
  [[nodiscard]] bool is_bookshelf() const { return source_->inputs.bookshelf.has_value(); }

  /// In Circuit Training's model, on `grid` or else on one that suits it. `rules` gets the
  /// floorplan.
  [[nodiscard]] Design project(std::optional<GridSize> grid, Floorplan& rules,
                               Monitor& monitor) const;

  /// With the hard macros where `design` has them, snapped to their tracks, and the cells unplaced.
  /// Unless `allow_illegal`, throws a CheckFailure if one may not be there.
  [[nodiscard]] RealDesign with_macros_of(const Design& design, bool allow_illegal) const;

  [[nodiscard]] RealDesign place(const ChipOptions& options, Json& figures, Monitor& monitor) const;
  [[nodiscard]] std::vector<std::string> violations() const;

  /// The design as if it had been read with this placement.
  [[nodiscard]] Inputs as_read() const;

  void write(OutputFile& out, OutputFormat format, Monitor& monitor) const;

 private:
  struct Source {
    Inputs inputs;
    LoadOptions options;
  };

  [[nodiscard]] Inputs with_chip(Chip changed) const;
  [[nodiscard]] Chip chip_to_move() const;
  [[nodiscard]] std::vector<InstanceId> movable_macros() const;

  std::shared_ptr<Source> source_;  // It never changes.
  Poses poses_;
};

}  // namespace wireloom::flow
