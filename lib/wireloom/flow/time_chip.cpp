#include "wireloom/flow/time_chip.h"

#include "wireloom/base/tally.h"
#include "wireloom/route/routable.h"

namespace wireloom::flow {
namespace {

// What is on a net, and has no position.
struct UnplacedEnds {
  explicit UnplacedEnds(const Chip& chip) {
    std::vector<bool> is_seen(chip.instance_count());
    for (const chip::Connection end : chip.nets.connections) {
      if (end.is_port()) {
        if (!chip.position(end, chip.poses)) ports.add(chip.plain_name(end));
      } else if (has_position(chip.poses[end.instance].status)) {
        has_placed_cell |= is_cell(chip.master_of(end.instance).kind);
      } else if (!is_seen[end.instance]) {
        is_seen[end.instance] = true;
        instances.add(chip.plain_name(end.instance));
      }
    }
  }

  Tally instances;
  Tally ports;
  bool has_placed_cell = false;
};

void time_routes(timing::Timer& timer, Monitor& monitor) {
  const Chip& chip = timer.graph().chip;
  const route::Router router(chip);
  require_routable(router, chip.poses, monitor);
  const route::Result result =
      router.route(chip.poses, router.capacities(chip.poses, timer.threads()),
                   {.threads = timer.threads()}, monitor);
  if (result.totals.overflow > 0)
    monitor.warn("the routes overflow, so real wires will be longer; see chip-route");
  timer.run(chip.poses, *result.routes);
}

}  // namespace

std::string_view name_of(Wires wires) {
  constexpr std::array<std::string_view, 3> kNames = {"none", "placement", "routes"};
  return kNames[static_cast<int>(wires)];
}

bool can_time(const Inputs& inputs) {
  const chip::Constraints& constraints = inputs.constraints;
  return !constraints.clocks.empty() ||
         std::ranges::count(constraints.exceptions, chip::PathException::Kind::kMaxDelay,
                            &chip::PathException::kind) > 0;
}

timing::Graph timing_graph(const Inputs& inputs, timing::Mode mode, Monitor& monitor) {
  if (inputs.liberty.libraries.empty())
    throw UsageError("timing needs the Liberty files of the cells; name them too");
  if (!can_time(inputs))
    throw UsageError("timing needs a clock; name an SDC file with create_clock");
  return {*inputs.chip, inputs.liberty, inputs.constraints, mode, monitor};
}

void warn_of_unstated_wires(const timing::Graph& graph, Monitor& monitor) {
  const route::WireRc wire = graph.wires.mean_wire();
  if (graph.wires.is_stated() && wire.pf > 0) return;
  monitor.warn(fmt::format(
      "wires have {:.3g} ohm and {:.3g} fF a micron, which is probably too little; name "
      "the flow's file with set_layer_rc and set_wire_rc",
      1e3 * wire.kohm, 1e3 * wire.pf));
}

Wires time_as_read(timing::Timer& timer, std::optional<Wires> wanted, Monitor& monitor) {
  const Chip& chip = timer.graph().chip;
  const UnplacedEnds unplaced(chip);
  const bool is_netlist = !unplaced.has_placed_cell && unplaced.instances.count() > 0;
  const Wires wires = wanted.value_or(is_netlist ? Wires::kNone : Wires::kPlacement);
  if (wires == Wires::kNone) {
    if (!wanted) monitor.note("no cell is placed, so the design is timed without wires");
    timer.run_without_wires();
  } else {
    if (unplaced.instances.count() > 0) {
      throw InputError(
          {chip.file},
          fmt::format("{} without a position: {}; place the design, or use --wires none",
                      counted(unplaced.instances.count(), "instance"), unplaced.instances.names()));
    }
    unplaced.ports.warn(monitor, chip.file, "port", "without a position, and so without a wire");
    warn_of_unstated_wires(timer.graph(), monitor);
    if (wires == Wires::kRoutes) time_routes(timer, monitor);
    if (wires == Wires::kPlacement) timer.run(chip.poses);
  }
  if (timer.summary().endpoints == 0)
    throw InputError({chip.file}, "no path is constrained; do the clocks reach the registers?");
  return wires;
}

}  // namespace wireloom::flow
