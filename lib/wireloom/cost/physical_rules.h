#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/cost/legality.h"
#include "wireloom/netlist/floorplan.h"

namespace wireloom::cost {

/// What a floorplan asks of one netlist's macros beyond not overlapping. Borrows the netlist.
///
/// A channel runs between any two hard macros, and between each and the edge of the canvas. All
/// free space therefore connects, and no pocket is closed off or narrower than the channel.
class PhysicalRules {
 public:
  /// Throws an InputError if the floorplan is for another canvas.
  PhysicalRules(Floorplan floorplan, const Netlist& netlist, Size canvas_um,
                Monitor& monitor = Monitor::silent());

  [[nodiscard]] const Floorplan& floorplan() const { return floorplan_; }
  [[nodiscard]] const MacroConstraints& operator[](NodeId node) const { return nodes_[node]; }
  [[nodiscard]] bool is_unplaced_port(NodeId node) const { return nodes_.unplaced_port[node] != 0; }
  [[nodiscard]] std::span<const NodeId> hard_macros() const { return hard_macros_; }

  /// The floorplan's. If it has none, room for a pair of power straps: 8 rows, or 10 microns
  /// without rows, but less if channels would take over a quarter of what the macros leave free.
  [[nodiscard]] double channel_um() const { return channel_um_; }

  void fix_macros(Placement& placement) const { nodes_.fix_macros(placement); }

  /// The macro's fence if it is not within it, else null.
  [[nodiscard]] const Fence* broken_fence(NodeId node, const Placement& placement) const;

  /// Adds what `placement` does against the rules to `legality.violations`.
  void check(const Placement& placement, const Settings& settings, Legality& legality) const;

  // For messages: "fence 'left' (chip.floorplan:12)".
  [[nodiscard]] std::string describe(const Fence& fence) const;
  [[nodiscard]] std::string describe(const KeepOut& keep_out) const;

 private:
  [[nodiscard]] std::string source(std::int64_t line) const;
  [[nodiscard]] std::string name(NodeId node) const;
  void check_macro(NodeId node, const Placement& placement, const Settings& settings,
                   Legality& legality) const;
  void check_pair(NodeId a, NodeId b, const Placement& placement, Legality& legality) const;

  Floorplan floorplan_;
  const Netlist& netlist_;
  NodeRules nodes_;
  std::vector<NodeId> hard_macros_;
  double channel_um_;
};

}  // namespace wireloom::cost
