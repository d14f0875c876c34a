#include "wireloom/timing/clocks.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "wireloom/base/text.h"

namespace wireloom::timing {
namespace {

ClockWave derived_wave(const ClockWave& master, const chip::ClockDerivation& rule) {
  const auto [period, edges] = master;
  ClockWave wave;
  if (!rule.edges.empty()) {
    std::array<double, 3> times{};
    for (std::size_t i = 0; i < times.size(); ++i) {
      const int cycles = (rule.edges[i] - 1) / 2;
      times[i] = edges[(rule.edges[i] - 1) % 2] + cycles * period + rule.edge_shifts_ns[i];
    }
    wave = {times[2] - times[0], {times[0], times[1]}};
  } else if (rule.divide_by > 1 && std::has_single_bit(static_cast<unsigned>(rule.divide_by))) {
    // A counter turns at the master's rising edges.
    wave = {period * rule.divide_by, {edges[kRise], edges[kRise] + period * rule.divide_by / 2}};
  } else {
    const double scale = static_cast<double>(rule.divide_by) / rule.multiply_by;
    wave = {period * scale, {edges[kRise] * scale, edges[kFall] * scale}};
    if (rule.duty_cycle)
      wave.edge_ns[kFall] = wave.edge_ns[kRise] + wave.period_ns * *rule.duty_cycle;
  }
  if (rule.inverted) {
    const double turn = wave.edge_ns[kFall] >= wave.period_ns ? wave.period_ns : 0;
    wave.edge_ns = {wave.edge_ns[kFall] - turn, wave.edge_ns[kRise] + wave.period_ns - turn};
  }
  return wave;
}

}  // namespace

ClockNetwork::ClockNetwork(const Binding& binding, const CellArcs& arcs, Monitor& monitor)
    : binding_(binding),
      arcs_(arcs),
      clocks_(binding.constraints.clocks),
      reached_(binding.chip.nets.count()) {
  for (ClockId id = 0; id < clocks_.size(); ++id) {
    const chip::Clock& clock = clocks_[id];
    waves_.push_back({clock.period_ns, clock.edge_ns});
    for (const Connection source : clock.sources) {
      if (binding.connection(source) != kNone) {
        defined_[binding.connection(source)].push_back(id);
      } else {
        monitor.warn(
            at_location(clock.where, fmt::format("the clock's pin {} leads nowhere",
                                                 quote_excerpt(binding.chip.plain_name(source)))));
      }
    }
  }
  propagate();
  find_feeding_nets();
  for (ClockId id = 0; id < clocks_.size(); ++id) derive(id, 0);
}

std::span<const ClockArrival> ClockNetwork::at(ConnectionId id) const {
  if (id == kNone || !reached_[binding_.net(id)]) return {};
  const auto found = arrivals_.find(id);
  return found == arrivals_.end() ? std::span<const ClockArrival>() : found->second;
}

std::span<const ClockId> ClockNetwork::defined_at(ConnectionId id) const {
  if (!reached_[binding_.net(id)]) return {};
  const auto found = defined_.find(id);
  return found == defined_.end() ? std::span<const ClockId>() : found->second;
}

void ClockNetwork::arrive(ConnectionId id, ClockArrival arrival, Pending& pending) {
  if (binding_.is_constant(id) || binding_.is_disabled(id)) return;
  const auto& latencies = binding_.constraints.pin_latency_ns;
  for (const ClockId clock : {kNone, arrival.edge.clock}) {
    if (const auto own = latencies.find({binding_.pin(id), clock}); own != latencies.end())
      arrival.latency = &own->second;
  }
  std::vector<ClockArrival>& known = arrivals_[id];
  if (std::ranges::count(known, arrival) > 0) return;
  known.push_back(arrival);
  reached_[binding_.net(id)] = true;
  pending.emplace_back(id, arrival);
}

// Along the pin's net, or through its gate.
void ClockNetwork::pass_on(ConnectionId id, const ClockArrival& arrival, Pending& pending) {
  const chip::Nets& nets = binding_.chip.nets;
  const auto pass_to = [&](ConnectionId to, const ClockArrival& next) {
    if (to != kNone && !defined_.contains(to)) arrive(to, next, pending);
  };
  const NetId net = binding_.net(id);
  for (ConnectionId sink = nets.start[net]; binding_.drives(id) && sink < nets.start[net + 1];
       ++sink) {
    if (binding_.listens(sink)) pass_to(sink, arrival);
  }
  const Connection pin = binding_.pin(id);
  if (pin.is_port()) return;
  for (const ActiveArc& arc : arcs_.of(pin.instance)) {
    if (arc.kind != ArcKind::kCombinational || arc.from != binding_.cell_pin(pin)) continue;
    for (const Transition& step : arcs_.transitions(arc)) {
      if (step.in == arrival.pin_edge && (arc.pairs & pair_bit(step.in, step.out)) != 0)
        pass_to(binding_.connection(pin.instance, arc.to),
                {arrival.edge, step.out, arrival.latency});
    }
  }
}

void ClockNetwork::propagate() {
  Pending pending;
  for (ClockId id = 0; id < clocks_.size(); ++id) {
    for (const Connection source : clocks_[id].sources) {
      if (binding_.connection(source) == kNone) continue;
      for (const Edge edge : kEdges)
        arrive(binding_.connection(source), {{id, edge}, edge, &clocks_[id].latency_ns}, pending);
    }
  }
  while (!pending.empty()) {
    const auto [id, arrival] = pending.back();
    pending.pop_back();
    pass_on(id, arrival, pending);
  }
}

void ClockNetwork::find_feeding_nets() {
  std::vector<NetId> pending;
  const auto mark = [&](ConnectionId id) {
    if (!at(id).empty() && feeding_.insert(binding_.net(id)).second)
      pending.push_back(binding_.net(id));
  };
  for (const auto& [id, arrivals] : arrivals_) {
    const Connection pin = binding_.pin(id);
    if (pin.is_port() || feeding_.contains(binding_.net(id))) continue;
    const auto is_clocked = [&](const chip::Arc& arc) {
      return arc.from == binding_.cell_pin(pin) &&
             (arc.kind == ArcKind::kLaunch || is_check(arc.kind));
    };
    if (std::ranges::any_of(binding_.cell(pin.instance)->arcs, is_clocked)) mark(id);
  }
  const chip::Nets& nets = binding_.chip.nets;
  while (!pending.empty()) {
    const NetId net = pending.back();
    pending.pop_back();
    for (ConnectionId id = nets.start[net]; id < nets.start[net + 1]; ++id) {
      const Connection pin = binding_.pin(id);
      if (!binding_.drives(id) || pin.is_port() || defined_.contains(id)) continue;
      for (const ActiveArc& arc : arcs_.into(pin.instance, binding_.cell_pin(pin))) {
        if (arc.kind == ArcKind::kCombinational && arc.pairs != 0)
          mark(binding_.connection(pin.instance, arc.from));
      }
    }
  }
}

void ClockNetwork::derive(ClockId id, std::size_t depth) {
  const chip::Clock& clock = clocks_[id];
  if (waves_[id].period_ns > 0) return;
  const auto fail = [&](std::string_view cause) {
    throw InputError(clock.where,
                     fmt::format("the generated clock {} {}", quote_excerpt(clock.name), cause));
  };
  constexpr std::size_t kMaxDepth = 100;
  if (depth > kMaxDepth) fail("is derived from itself");
  std::optional<ClockId> master = clock.derivation->master;
  for (const ClockArrival& arrival : at(binding_.connection(clock.derivation->source))) {
    if (clock.derivation->master || arrival.edge.clock == id) continue;
    if (master && master != arrival.edge.clock)
      fail("has several clocks at its source; name one with -master_clock");
    master = arrival.edge.clock;
  }
  if (!master) fail("has no clock at its source");
  derive(*master, depth + 1);
  waves_[id] = derived_wave(waves_[*master], *clock.derivation);
  if (waves_[id].period_ns < 1e-9 || waves_[id].period_ns > 1e15) fail("has no usable period");
}

double ClockNetwork::latency_ns(const ClockArrival& arrival, bool late) const {
  const chip::EarlyLate& source = clocks_[arrival.edge.clock].source_latency_ns;
  const Edge edge = arrival.edge.edge;
  return late ? source.late[edge] + arrival.latency->late[edge]
              : source.early[edge] + arrival.latency->early[edge];
}

double ClockNetwork::relation_ns(ClockEdge launch, ClockEdge capture) {
  const auto [known, is_new] = relations_.try_emplace({launch, capture});
  if (!is_new) return known->second;
  constexpr int kMaxCycles = 1000;  // Of the slower clock, where the two have no common period.
  const auto [fast, slow] =
      std::minmax(waves_[launch.clock].period_ns, waves_[capture.clock].period_ns);
  // Periods such as 3.333 and 10 are meant to be unrelated, but rounding in the sixth digit is not.
  const double tolerance = 1e-6 * slow;
  const double offset = time_ns(capture) - time_ns(launch);
  double least = fast;
  for (int cycle = 0; cycle < kMaxCycles; ++cycle) {
    if (cycle > 0 && std::abs(std::remainder(cycle * slow, fast)) <= cycle * tolerance) break;
    const bool slow_launches = slow == waves_[launch.clock].period_ns;
    double gap = std::fmod(offset + (slow_launches ? -cycle : cycle) * slow, fast);
    if (gap <= std::min(tolerance, fast / 2)) gap += fast;
    if (gap > tolerance) least = std::min(least, gap);
  }
  return known->second = least;
}

bool ClockNetwork::are_related(ClockId a, ClockId b) const {
  return std::ranges::none_of(binding_.constraints.clock_groups, [&](const chip::ClockGroups& all) {
    bool a_alone = false;
    bool b_alone = false;
    for (const std::vector<ClockId>& group : all.groups) {
      const bool has_a = std::ranges::count(group, a) > 0;
      const bool has_b = std::ranges::count(group, b) > 0;
      if (has_a && has_b) return false;
      a_alone |= has_a;
      b_alone |= has_b;
    }
    return all.groups.size() == 1 ? a_alone || b_alone : a_alone && b_alone;
  });
}

}  // namespace wireloom::timing
