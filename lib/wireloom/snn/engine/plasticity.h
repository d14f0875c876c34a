#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/snn/connect/table.h"
#include "wireloom/snn/engine/spike.h"

namespace wireloom::snn {

/// A plastic synapse's spike on its way, with the weight that it left with.
struct PlasticEvent {
  std::int64_t step = 0;  ///< Of which it is input.
  std::uint32_t slot = 0;
  double weight = 0;
};

/// The synapses of one projection with pair STDP onto one shard. A weight in `table` is the one
/// last sent, as in NEST.
///
/// Potentiation needs only the source's last spike, so now and then it is applied ahead of the
/// next one, to `progress`. That changes no bit, and keeps the targets' histories short even if a
/// source falls silent.
struct PlasticTable {
  /// A spike, and the sum of exp(-age / tau) over it and all before it.
  struct Trace {
    std::int64_t stamp = 0;
    double value = 0;
  };

  Table table;
  std::uint32_t origin = 0;  ///< Its index in Blueprint::synapses.
  Stdp rule = {};
  double dt_ms = 0.1;
  std::vector<double> progress = {};             ///< For each record: weight / Wmax.
  std::vector<std::uint32_t> target = {};        ///< For each record: its neuron in the shard.
  std::vector<Trace> last_sent = {};             ///< For each row.
  std::vector<std::vector<Trace>> history = {};  ///< For each neuron of the shard.
  std::int64_t caught_up = 0;  ///< The stamp up to which `progress` has all potentiation.

  /// Every spike of the shard's neurons, in order of time, before any send() with a later stamp.
  void target_fired(std::uint32_t neuron, std::int64_t stamp);

  /// Updates the row of the spike's neuron, if it has one, and appends its events.
  void send(const Spike& spike, std::vector<PlasticEvent>& events);

  /// Call once all spikes up to the stamp `now` have been sent. `longest_delay` is the network's.
  void catch_up(std::int64_t now, std::uint32_t longest_delay);
};

}  // namespace wireloom::snn
