#pragma once

#include <optional>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/route/capacity.h"
#include "wireloom/route/congestion.h"
#include "wireloom/route/net_trees.h"
#include "wireloom/route/routes.h"

namespace wireloom::route {

enum class Depth : std::uint8_t {
  kRudy,     ///< Each net's wire spread over its box.
  kLShapes,  ///< Half a wire on each L shape of the Steiner trees.
  kFull,     ///< Routes, negotiated until none overflows or there is little hope of it.
};

struct Options {
  Depth depth = Depth::kFull;
  bool assign_layers = true;  ///< Without, Result has neither `layers` nor `routes`.
  double effort = 1;          ///< Scales the work that is spent on overflow.
  int threads = 1;
};

struct Result {
  Depth depth = Depth::kFull;
  Congestion congestion;
  Totals totals;
  double wirelength_um = 0;  ///< Of the trees between exact pins, and of the detours.
  int rounds = 0;
  bool interrupted = false;      ///< Then overflow says nothing about the placement.
  std::vector<Totals> layers;    ///< By level.
  std::optional<Routes> routes;  ///< Only at full depth.
};

/// A global router that counts as OpenROAD's does. It holds what depends on the chip alone, and
/// never changes, so threads may share one. Borrows the chip.
///
/// Any poses will do: objects may overlap, a pin outside the die counts in the nearest gcell, and
/// what has no position is left out. Results do not depend on the number of threads.
class Router {
 public:
  /// Throws an InputError if the chip has no routing layers; see has_routing_layers().
  explicit Router(const chip::Chip& chip);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  [[nodiscard]] const chip::Chip& chip() const { return chip_; }
  [[nodiscard]] const LayerStack& stack() const { return stack_; }
  [[nodiscard]] const Grid& grid() const { return stack_.grid; }
  [[nodiscard]] const PinTable& pins() const { return pins_; }

  /// If the chip has no supply wires yet, they allow for the straps of its settings.
  /// They can be kept while only cells move. Cells count where they were then, which matters only
  /// if they have metal on a layer that is routed on, as some have in sky130 and ASAP7.
  [[nodiscard]] Capacities capacities(const chip::Poses& poses, int threads = 1) const {
    return capacity_model_.capacities(poses, threads);
  }

  [[nodiscard]] Result route(const chip::Poses& poses, const Capacities& capacities,
                             const Options& options = {},
                             Monitor& monitor = Monitor::silent()) const;

 private:
  const chip::Chip& chip_;
  LayerStack stack_;
  PinTable pins_;
  CapacityModel capacity_model_;
  NetShaper shaper_;
};

/// False for Bookshelf, and without a technology LEF.
inline bool has_routing_layers(const chip::Chip& chip) {
  return !chip.library.routing_layers().empty();
}

/// Throws an InputError that names what has no position, if anything that is routed to has none.
void require_placed(const chip::Chip& chip, const chip::Poses& poses);

}  // namespace wireloom::route
