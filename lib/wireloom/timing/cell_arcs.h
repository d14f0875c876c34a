#pragma once

#include <map>
#include <span>
#include <vector>

#include "wireloom/timing/binding.h"
#include "wireloom/timing/delay_tables.h"

namespace wireloom::timing {

/// Up to four transitions, one for each pair of edges.
struct ArcModel {
  std::array<Transition, 4> all = {};
  std::uint32_t count = 0;

  [[nodiscard]] std::span<const Transition> transitions() const { return {all.data(), count}; }
};

/// The delay models of a graph.
struct Models {
  DelayTables tables;
  std::vector<ArcModel> arcs;
};

/// All the arcs of one kind between two pins of a cell that its constants leave active.
struct ActiveArc {
  std::uint32_t from = 0;  ///< Into Cell::pins.
  std::uint32_t to = 0;
  ArcKind kind = ArcKind::kCombinational;
  std::uint32_t model = 0;  ///< Into Models::arcs.
  /// Those that pass a signal. As in OpenSTA, the others still shape the slew.
  unsigned pairs = kAllPairs;
};

/// Works out the active arcs of instances, once for each cell and pattern of constants. Borrows
/// its arguments, and adds to `models`.
class CellArcs {
 public:
  CellArcs(const Binding& binding, Models& models);

  /// Sorted by `to`.
  [[nodiscard]] std::span<const ActiveArc> of(InstanceId id) const {
    return variants_[variant_of_[id]];
  }
  [[nodiscard]] std::span<const ActiveArc> into(InstanceId id, std::uint32_t cell_pin) const {
    return std::ranges::equal_range(of(id), cell_pin, {}, &ActiveArc::to);
  }

  [[nodiscard]] std::span<const Transition> transitions(const ActiveArc& arc) const {
    return models_.arcs[arc.model].transitions();
  }

  /// Those of a cell without constants.
  std::span<const ActiveArc> of(const chip::Cell& cell) {
    return variants_[variant(cell, {}, kNone)];
  }

  /// What drives an input port: the delay that its load adds, and its slew.
  std::uint32_t port_model(const chip::PortConstraints& port);

 private:
  struct Member {
    std::uint32_t timing;
    unsigned pairs;  // Of the edges that it joins.
    bool holds;      // Its `when` may be true.

    auto operator<=>(const Member&) const = default;
  };

  std::uint32_t variant(const chip::Cell& cell, std::span<const Logic> values,
                        InstanceId disabled_in);
  [[nodiscard]] bool is_disabled(const chip::Cell& cell, const chip::Arc& arc, InstanceId id) const;
  std::uint32_t model(const chip::Cell& cell, bool is_a_check, const std::vector<Member>& members);
  Transition port_transition(const chip::PortConstraints& port, Edge edge);

  const Binding& binding_;
  Models& models_;
  std::vector<std::vector<ActiveArc>> variants_ = {{}};
  std::vector<std::uint32_t> variant_of_;  // By instance.
  std::map<std::tuple<const chip::Cell*, std::vector<Logic>, InstanceId>, std::uint32_t>
      known_variants_;
  std::map<std::pair<const chip::Cell*, std::vector<Member>>, std::uint32_t> known_models_;
  std::map<std::pair<ByEdge<double>, ByEdge<std::optional<chip::DrivingCell>>>, std::uint32_t>
      known_ports_;
};

}  // namespace wireloom::timing
