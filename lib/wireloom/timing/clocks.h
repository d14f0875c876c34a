#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "wireloom/timing/cell_arcs.h"

namespace wireloom::timing {

/// One edge of a clock at a pin.
struct ClockArrival {
  ClockEdge edge;
  Edge pin_edge = kRise;  ///< The other one behind an inverter.
  const chip::EarlyLate* latency = nullptr;

  bool operator==(const ClockArrival&) const = default;
};

/// A clock's period, and the times of its edges.
struct ClockWave {
  double period_ns = 0;
  ByEdge<double> edge_ns = {};
};

/// Where ideal clocks reach, and when their edges come. Borrows its arguments.
class ClockNetwork {
 public:
  /// Throws an InputError for a generated clock whose master is unknown.
  ClockNetwork(const Binding& binding, const CellArcs& arcs, Monitor& monitor);

  [[nodiscard]] std::span<const ClockArrival> at(ConnectionId id) const;
  [[nodiscard]] bool reaches(NetId net) const { return reached_[net]; }

  /// The clocks that start at the pin. Nothing else passes it.
  [[nodiscard]] std::span<const ClockId> defined_at(ConnectionId id) const;

  /// Whether a clock goes on from this driver to a register.
  [[nodiscard]] bool feeds_register(ConnectionId id) const {
    return feeding_.contains(binding_.net(id));
  }

  [[nodiscard]] const std::vector<ClockWave>& waves() const { return waves_; }
  [[nodiscard]] double time_ns(ClockEdge at) const {
    return at.clock == kNone ? 0 : waves_[at.clock].edge_ns[at.edge];
  }

  /// From the clock's edge to the pin.
  [[nodiscard]] double latency_ns(const ClockArrival& arrival, bool late) const;

  /// The shortest time from a launching edge to a later capturing one.
  double relation_ns(ClockEdge launch, ClockEdge capture);

  /// False between exclusive or asynchronous groups.
  [[nodiscard]] bool are_related(ClockId a, ClockId b) const;

 private:
  using Pending = std::vector<std::pair<ConnectionId, ClockArrival>>;

  void arrive(ConnectionId id, ClockArrival arrival, Pending& pending);
  void pass_on(ConnectionId id, const ClockArrival& arrival, Pending& pending);
  void propagate();
  void find_feeding_nets();
  void derive(ClockId id, std::size_t depth);

  const Binding& binding_;
  const CellArcs& arcs_;
  const std::vector<chip::Clock>& clocks_;
  std::unordered_map<ConnectionId, std::vector<ClockId>> defined_;
  std::unordered_map<ConnectionId, std::vector<ClockArrival>> arrivals_;
  std::vector<bool> reached_;
  std::unordered_set<NetId> feeding_;
  std::vector<ClockWave> waves_;
  std::map<std::pair<ClockEdge, ClockEdge>, double> relations_;
};

}  // namespace wireloom::timing
