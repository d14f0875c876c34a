#pragma once

#include <span>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/timing/names.h"

namespace wireloom::timing {

/// Joins a chip's instances to their Liberty cells, and finds which pins are constant. Borrows its
/// arguments.
class Binding {
 public:
  /// Warns of cells and pins that no library has.
  Binding(const Chip& design, const chip::Liberty& cells, const Constraints& sdc, Monitor& monitor);

  const Chip& chip;
  const chip::Liberty& liberty;
  const Constraints& constraints;

  /// Null if no library has it.
  [[nodiscard]] const chip::Cell* cell(InstanceId id) const { return cells_[chip.masters[id]]; }

  /// Into Cell::pins, or kNone.
  [[nodiscard]] std::uint32_t cell_pin(Connection pin) const {
    return pin.is_port() ? kNone : cell_pins_[pin.pin];
  }

  // These give kNone for a pin that is on no signal net.
  [[nodiscard]] ConnectionId connection(InstanceId id, std::uint32_t cell_pin) const {
    return connections_[start_[id] + cell_pin];
  }
  [[nodiscard]] ConnectionId connection(Connection pin) const;

  [[nodiscard]] Connection pin(ConnectionId id) const { return chip.nets.connections[id]; }
  [[nodiscard]] NetId net(ConnectionId id) const { return nets_[id]; }
  [[nodiscard]] bool drives(ConnectionId id) const { return (roles_[id] & kDrives) != 0; }
  [[nodiscard]] bool listens(ConnectionId id) const { return (roles_[id] & kListens) != 0; }
  [[nodiscard]] bool is_disabled(ConnectionId id) const { return (roles_[id] & kDisabled) != 0; }
  [[nodiscard]] ByEdge<float> capacitance_pf(ConnectionId id) const;

  /// By pin of the instance's cell.
  [[nodiscard]] std::span<const Logic> values(InstanceId id) const {
    return {values_.data() + start_[id], values_.data() + start_[id + 1]};
  }
  [[nodiscard]] bool is_constant(ConnectionId id) const;

 private:
  enum Role : std::uint8_t { kDrives = 1, kListens = 2, kDisabled = 4 };

  // Into `connections_` and `values_`, where the ports follow the instances; or kNone.
  [[nodiscard]] std::uint32_t index(Connection pin) const;
  [[nodiscard]] std::uint8_t role(Connection pin) const;

  void bind_masters();
  void warn_of_gaps(Monitor& monitor) const;
  void propagate_constants();
  void set_value(Connection pin, Logic value, std::vector<Connection>& changed);
  void evaluate(InstanceId id, std::vector<Connection>& changed);

  std::vector<const chip::Cell*> cells_;  // By master.
  std::vector<std::uint32_t> cell_pins_;  // By pin of the library.
  std::vector<std::uint32_t> start_;      // By instance and one more.
  std::vector<ConnectionId> connections_;
  std::vector<Logic> values_;
  std::vector<NetId> nets_;  // By connection, as is the next.
  std::vector<std::uint8_t> roles_;
};

}  // namespace wireloom::timing
