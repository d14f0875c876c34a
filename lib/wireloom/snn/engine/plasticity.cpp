#include "wireloom/snn/engine/plasticity.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace wireloom::snn {
namespace {

using Trace = PlasticTable::Trace;

double power(double base, double exponent) {
  if (exponent == 0) return 1;
  return exponent == 1 ? base : std::pow(base, exponent);
}

/// What is left of a trace at a later stamp.
double decayed(const Trace& trace, std::int64_t stamp, double dt_ms, double tau_ms) {
  return trace.value * std::exp(static_cast<double>(trace.stamp - stamp) * dt_ms / tau_ms);
}

/// Applies the target's spikes that have reached the synapse by `now`, `delay` steps after them.
void potentiate(PlasticTable& plastic, std::uint64_t record, const Trace& sent, std::int64_t delay,
                std::int64_t now) {
  const std::vector<Trace>& history = plastic.history[plastic.target[record]];
  const Stdp& rule = plastic.rule;
  double& u = plastic.progress[record];
  const std::int64_t applied = std::max(sent.stamp, plastic.caught_up) - delay;
  for (auto spike = std::ranges::upper_bound(history, applied, {}, &Trace::stamp);
       spike != history.end() && spike->stamp <= now - delay; ++spike) {
    const double trace = decayed(sent, spike->stamp + delay, plastic.dt_ms, rule.tau_plus_ms);
    u = std::min(1.0, u + rule.lambda * power(1 - u, rule.mu_plus) * trace);
  }
}

void depress(PlasticTable& plastic, std::uint64_t record, std::int64_t stamp) {
  const std::vector<Trace>& history = plastic.history[plastic.target[record]];
  const auto later = std::ranges::lower_bound(history, stamp, {}, &Trace::stamp);
  if (later == history.begin()) return;
  const Stdp& rule = plastic.rule;
  const double trace = decayed(*(later - 1), stamp, plastic.dt_ms, rule.tau_minus_ms);
  double& u = plastic.progress[record];
  u = std::max(0.0, u - rule.alpha * rule.lambda * power(u, rule.mu_minus) * trace);
}

}  // namespace

void PlasticTable::target_fired(std::uint32_t neuron, std::int64_t stamp) {
  std::vector<Trace>& spikes = history[neuron];
  const double left = spikes.empty() ? 0 : decayed(spikes.back(), stamp, dt_ms, rule.tau_minus_ms);
  spikes.push_back({stamp, left + 1});
}

void PlasticTable::send(const Spike& spike, std::vector<PlasticEvent>& events) {
  if (!table.kind.sources.contains(spike.neuron)) return;
  Trace& sent = last_sent[spike.neuron - table.kind.sources.first];
  table.for_each_run(spike.neuron, [&](std::uint64_t first, std::uint64_t end, std::int64_t delay) {
    for (std::uint64_t record = first; record < end; ++record) {
      potentiate(*this, record, sent, delay, spike.stamp);
      depress(*this, record, spike.stamp - delay);
      const double weight = progress[record] * rule.max_weight;
      std::memcpy(table.record(record) + table.slot_bytes, &weight, sizeof weight);
      events.push_back({spike.stamp + delay - 1, table.slot(record), weight});
    }
  });
  sent = {spike.stamp, decayed(sent, spike.stamp, dt_ms, rule.tau_plus_ms) + 1};
}

void PlasticTable::catch_up(std::int64_t now, std::uint32_t longest_delay) {
  for (NeuronId row = 0; row < last_sent.size(); ++row) {
    table.for_each_run(table.kind.sources.first + row,
                       [&](std::uint64_t first, std::uint64_t end, std::int64_t delay) {
                         for (std::uint64_t record = first; record < end; ++record) {
                           potentiate(*this, record, last_sent[row], delay, now);
                         }
                       });
  }
  caught_up = now;
  for (std::vector<Trace>& spikes : history) {
    // The last of the old spikes stays, since its trace stands for them all.
    const auto needed = std::ranges::upper_bound(spikes, now - longest_delay, {}, &Trace::stamp);
    if (needed != spikes.begin()) spikes.erase(spikes.begin(), needed - 1);
  }
}

}  // namespace wireloom::snn
