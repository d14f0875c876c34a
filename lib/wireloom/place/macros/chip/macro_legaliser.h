#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/chip/macro_room.h"
#include "wireloom/place/chip_model.h"
#include "wireloom/place/macros/free_boxes.h"

namespace wireloom::place {

/// A pose for each of the macros that are being placed.
using MacroPoses = std::vector<Pose>;

/// Turns wanted poses of some macros into legal ones. Threads may share it.
class MacroLegaliser {
 public:
  /// Leaves as much room for pins and straps as the macros fit with. Throws a CheckFailure that
  /// names the rule in the way if they do not fit at all. Borrows `chip`.
  MacroLegaliser(const Chip& chip, const Poses& poses, std::vector<InstanceId> macros, bool flip,
                 chip::Snap snap, Monitor& monitor);

  [[nodiscard]] const std::vector<InstanceId>& macros() const { return macros_; }

  /// One legal answer, which takes no notice of the nets.
  [[nodiscard]] const MacroPoses& packed() const { return packed_; }

  /// Those that keep the macro's width and height as they are in packed().
  [[nodiscard]] OrientationSet flips(std::size_t macro) const { return flips_[macro]; }

  /// The macro with all the room that it takes from others.
  [[nodiscard]] Rect claim(std::size_t macro, const Pose& pose) const;

  /// The pose in which claim() has this centre.
  [[nodiscard]] Pose centred(std::size_t macro, Orientation orientation, Xy centre) const;

  /// The claim in whole pitches of the macro's lattice, so that a row of them stays on its tracks.
  [[nodiscard]] Xy slot_size(std::size_t macro, Orientation orientation) const;

  /// What such a slot must lie in, given the core and the box around the macro's regions.
  [[nodiscard]] Rect slot_range(std::size_t macro, Orientation orientation) const;

  [[nodiscard]] bool has_region(std::size_t macro) const { return ranges_[macro] != bounds(); }
  [[nodiscard]] const std::vector<Rect>& obstacles() const { return obstacles_; }
  [[nodiscard]] const Rect& bounds() const { return room_->bounds(); }
  [[nodiscard]] chip::MacroRoom room_with(const MacroPoses& poses) const;

  /// Keeps the macros' order as far as it can. One with a greater weight moves less.
  [[nodiscard]] std::optional<MacroPoses> legalise(const MacroPoses& wanted,
                                                   std::span<const double> weights = {}) const;

 private:
  [[nodiscard]] MacroPoses separated(const MacroPoses& wanted,
                                     std::span<const double> weights) const;

  std::vector<InstanceId> macros_;
  std::optional<chip::MacroRoom> room_;  // With all macros lifted.
  std::optional<FreeBoxes> free_;
  MacroPoses packed_;
  std::vector<OrientationSet> flips_;
  std::vector<Rect> ranges_;  // By macro: around its regions.
  std::vector<Rect> obstacles_;
};

}  // namespace wireloom::place
