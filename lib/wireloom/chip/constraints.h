#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "wireloom/chip/chip.h"
#include "wireloom/chip/liberty.h"

// What SDC says about setup timing, in nanoseconds and picofarads.

namespace wireloom::chip {

using ClockId = std::uint32_t;

/// Whether each edge is meant.
using EdgeSet = ByEdge<bool>;
constexpr EdgeSet kBothEdges = {true, true};

/// A path is launched by the late value and captured by the early one.
struct EarlyLate {
  ByEdge<double> early = {};
  ByEdge<double> late = {};

  auto operator<=>(const EarlyLate&) const = default;
};

/// How a generated clock follows from its master.
struct ClockDerivation {
  Connection source;
  std::optional<ClockId> master = {};  ///< Else the one that reaches `source`.
  int divide_by = 1;
  int multiply_by = 1;
  std::optional<double> duty_cycle = {};  ///< A share of the period.
  std::vector<int> edges = {};            ///< Three of the master's, from 1; or none.
  std::array<double, 3> edge_shifts_ns = {};
  bool inverted = false;
};

struct Clock {
  std::string name;
  Location where;
  double period_ns = 0;  ///< With `edge_ns`, not yet known for a generated clock.
  ByEdge<double> edge_ns = {};
  std::optional<ClockDerivation> derivation = {};
  std::vector<Connection> sources = {};  ///< None if it is virtual.
  bool is_replaced = false;              ///< A later clock took all its sources.

  EarlyLate source_latency_ns = {};
  EarlyLate latency_ns = {};
  EarlyLate slew_ns = {};
  double uncertainty_ns = 0;
  std::optional<double> gating_setup_ns = {};
};

struct ClockEdge {
  ClockId clock = kNone;
  Edge edge = kRise;

  auto operator<=>(const ClockEdge&) const = default;
};

/// An input or output delay.
struct PortDelay {
  ClockEdge reference;
  ByEdge<std::optional<double>> delay_ns = {};
  bool includes_source_latency = false;
  bool includes_latency = false;
};

struct DrivingCell {
  std::uint32_t cell = 0;  ///< Into Liberty::cells.
  std::uint32_t from = 0;  ///< Into Cell::pins.
  std::uint32_t to = 0;
  ByEdge<double> input_slew_ns = {};

  auto operator<=>(const DrivingCell&) const = default;
};

struct PortConstraints {
  std::vector<PortDelay> input_delays;
  std::vector<PortDelay> output_delays;
  ByEdge<double> slew_ns = {};
  ByEdge<std::optional<DrivingCell>> driver;  ///< It beats `slew_ns`.
  ByEdge<double> pin_load_pf = {};
  ByEdge<double> wire_load_pf = {};
};

/// The argument of -from, -through or -to. A cell stands for its pins, and a net for its drivers.
struct PathPoints {
  std::vector<Connection> pins;  ///< Sorted.
  std::vector<ClockId> clocks;   ///< Sorted.
  EdgeSet edges = kBothEdges;
  std::vector<Connection> named_pins = {};  ///< Those of instances that were named one by one.

  [[nodiscard]] bool empty() const { return pins.empty() && clocks.empty(); }
  auto operator<=>(const PathPoints&) const = default;
};

struct PathException {
  /// A later kind beats an earlier one.
  enum class Kind : std::uint8_t { kMulticycle, kMaxDelay, kFalsePath };

  Kind kind = Kind::kFalsePath;
  Location where;
  PathPoints from = {};  ///< Empty for any, as is `to`.
  std::vector<PathPoints> through = {};
  PathPoints to = {};
  EdgeSet end_edges = kBothEdges;
  double value = 0;                   ///< Cycles, or nanoseconds.
  bool counts_launch_cycles = false;  ///< -start
  bool ignores_latency = false;
};

/// No path is timed between two of the groups, or between a single group and any other clock.
struct ClockGroups {
  std::vector<std::vector<ClockId>> groups;
};

/// The arcs of an instance, or of every instance of a cell, between two of its pins.
struct DisabledArcs {
  std::optional<std::uint32_t> from;  ///< Into Cell::pins; else any.
  std::optional<std::uint32_t> to;
};

/// Factors on the data path.
struct Derates {
  double cell = 1;
  double net = 1;
  double check = 1;
};

struct Constraints {
  std::vector<Clock> clocks;
  std::map<std::pair<ClockEdge, ClockEdge>, double> uncertainty_ns;    ///< From launch to capture.
  std::map<std::pair<Connection, ClockId>, EarlyLate> pin_latency_ns;  ///< kNone for any clock.
  std::vector<ClockGroups> clock_groups;
  double gating_setup_ns = 0;

  std::map<PortId, PortConstraints> ports;
  std::vector<PathException> exceptions;
  std::map<Connection, Logic> cases;
  std::set<Connection> disabled_pins;
  std::multimap<InstanceId, DisabledArcs> disabled_in_instances;
  std::multimap<std::uint32_t, DisabledArcs> disabled_in_cells;  ///< By index into Liberty::cells.
  Derates derates;

  [[nodiscard]] const PortConstraints& of_port(PortId port) const {
    static const PortConstraints kUnconstrained;
    const auto found = ports.find(port);
    return found == ports.end() ? kUnconstrained : found->second;
  }
};

}  // namespace wireloom::chip
