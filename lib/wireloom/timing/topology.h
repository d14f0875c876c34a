#pragma once

#include <span>
#include <vector>

#include "wireloom/timing/clocks.h"
#include "wireloom/timing/path_rules.h"

namespace wireloom::timing {

/// A netlist's drivers in order of level, with the arcs between them. Borrows its arguments.
class Topology {
 public:
  /// All the outputs on a net count as one driver. An inout is a driver of its own, so that no
  /// path turns round in it.
  struct Driver {
    ConnectionId pin = kNone;
    std::uint32_t first_arc = 0;
  };

  struct Arc {
    ConnectionId from = kNone;  ///< kNone for a pin on no net.
    ConnectionId to = kNone;
    const ActiveArc* active = nullptr;
    std::uint32_t source = kNone;  ///< The driver that it waits for, if any.
    bool is_cut = false;
  };

  /// With `skip_buffers`, the nets behind the buffers that a flow may remove join those before
  /// them.
  Topology(const Binding& binding, const CellArcs& arcs, const ClockNetwork& clocks,
           const PathRules& rules, bool skip_buffers, Monitor& monitor);

  [[nodiscard]] std::uint32_t size() const { return drivers_.size() - 1; }
  [[nodiscard]] ConnectionId pin(std::uint32_t driver) const { return drivers_[driver].pin; }
  [[nodiscard]] std::span<const Arc> arcs(std::uint32_t driver) const {
    return {arcs_.data() + drivers_[driver].first_arc,
            arcs_.data() + drivers_[driver + 1].first_arc};
  }
  [[nodiscard]] std::size_t arc_count() const { return arcs_.size(); }
  [[nodiscard]] const std::vector<std::uint32_t>& order() const { return order_; }
  [[nodiscard]] const std::vector<std::uint32_t>& level_start() const { return level_start_; }

  /// Calls `visit` with each driver of a pin.
  template <typename Visit>
  void for_each_source(ConnectionId sink, const Visit& visit) const {
    const NetId net = roots_[binding_.net(sink)];
    if (net == kNone) return;
    // An arc may start at another output of its cell, which is among the first driver's pins.
    if (!binding_.listens(sink)) return binding_.drives(sink) ? visit(net_start_[net]) : void();
    for (std::uint32_t driver = net_start_[net]; driver < net_start_[net + 1]; ++driver) {
      if (drivers_[driver].pin != sink) visit(driver);
    }
  }

  /// Adds the pins on the driver's net, and on those that it joins, but for its own.
  void add_loads(std::uint32_t driver, std::vector<ConnectionId>& loads) const;

  /// Whether just one pin drives the net.
  [[nodiscard]] bool has_one_driver(NetId net) const { return driver_counts_[net] == 1; }

 private:
  void find_removable_buffers(const PathRules& rules);
  void find_roots();
  void add_drivers(NetId net);
  void add_arcs(ConnectionId output);
  void levelise(Monitor& monitor);
  void order_by(std::span<const std::uint32_t> levels);

  const Binding& binding_;
  const CellArcs& cell_arcs_;
  const ClockNetwork& clocks_;
  std::vector<std::uint8_t> driver_counts_;  // By net, up to a limit.
  std::vector<NetId> behind_;  // By connection: a removed buffer's input has its output's net.
  std::vector<NetId> roots_;   // By net: the one that it joins, or itself.
  std::vector<std::uint32_t> net_start_;  // Into `drivers_`.
  std::vector<Driver> drivers_;
  std::vector<Arc> arcs_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> level_start_;
};

}  // namespace wireloom::timing
