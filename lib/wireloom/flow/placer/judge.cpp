#include "wireloom/flow/placer/judge.h"

#include <cmath>

#include "wireloom/flow/placer/timing_links.h"
#include "wireloom/place/macros/chip/power_channels.h"
#include "wireloom/timing/gradient.h"

namespace wireloom::flow {
namespace {

// Half the TNS is worth 7% of the wires. A TNS that is small beside the clock counts for little,
// since the flow's own noise is as large.
double factor_of(const timing::Timer& timer) {
  constexpr double kExponent = 0.1;
  constexpr double kNoiseByPeriod = 0.005;  // For each endpoint.
  const timing::Graph& graph = timer.graph();
  const double period_ns =
      graph.clocks.empty()
          ? 1
          : std::ranges::min(graph.clocks, {}, &timing::ClockWave::period_ns).period_ns;
  const double noise_ns = kNoiseByPeriod * period_ns * graph.endpoint_count();
  return noise_ns > 0 ? std::pow(1 - smooth_tns_ns(timer) / noise_ns, kExponent) : 1;
}

// One such channel stops the flow, so it outweighs any likely gain in wires. More count for less,
// or the search would see nothing else.
double power_factor(const chip::Chip& chip, const chip::Poses& poses) {
  return 1 + 0.1 * std::sqrt(place::unpowered_channels(chip, poses).size());
}

}  // namespace

Judge::Judge(const chip::Chip& chip, const place::ChipModel& model, const timing::Graph* graph,
             const place::GlobalOptions& spreading)
    : chip_(chip), model_(model), graph_(graph), spreading_(spreading) {
  if (route::has_routing_layers(chip)) router_.emplace(chip);
}

Forecast Judge::forecast(chip::Poses& poses, Monitor& monitor) const {
  // OpenROAD's placer heeds timing about this much: so the TNS of the two agree best in order.
  constexpr double kStrength = 0.01;
  constexpr double kCostOfUnspreadCells = 2;  // Flows stall on such floorplans.
  constexpr double kCostOfOverflow = 100;     // One wire in a thousand outweighs a tenth of them.
  place::ChipCellOptions options{spreading_};
  std::optional<TimingLinks> links;
  if (graph_ != nullptr) {
    links.emplace(*graph_, kStrength, 1);
    options.feedback = [&](double overflow, const auto& now) {
      return links->follow(overflow, now) ? place::ChipFeedback{.links = links->links()}
                                          : place::ChipFeedback{};
    };
  }
  const double unspread =
      spread_cells(chip_, model_, options, poses, monitor).overflow - spreading_.overflow;

  Forecast made;
  made.cost = made.hpwl_um = half_perimeter_um(chip_, poses);
  if (router_) {
    const route::Result routed = router_->route(poses, router_->capacities(poses),
                                                {.assign_layers = false, .effort = 0.3}, monitor);
    made.routing = routed.totals;
    made.cost = routed.wirelength_um * (1 + kCostOfOverflow * routed.totals.overflow /
                                                std::max(routed.totals.demand, 1.0));
  }
  made.cost *= power_factor(chip_, poses);
  made.cost *= 1 + kCostOfUnspreadCells * std::max(unspread, 0.0);
  if (graph_ != nullptr) {
    timing::Timer timer(*graph_);
    made.timing = timer.run(poses);
    made.cost *= factor_of(timer);
  }
  return made;
}

double Judge::cost_factor(const chip::Poses& poses) const {
  if (graph_ == nullptr) return power_factor(chip_, poses);
  timing::Timer timer(*graph_);
  timer.run(poses);
  return power_factor(chip_, poses) * factor_of(timer);
}

}  // namespace wireloom::flow
