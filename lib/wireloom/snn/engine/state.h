#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/snn/engine/part.h"

// A rank's state as bytes. Everything in them goes by neuron, not by shard or slot, so any other
// split of the network can pick out its own.

namespace wireloom::snn {

struct InFlight {
  std::vector<Spike> spikes;                       ///< For the static synapses.
  std::vector<std::vector<PlasticEvent>> plastic;  ///< By shard.
};

/// Lets the plastic tables catch up to `step`, which changes no result.
std::string save_part(Part& part, const InFlight& in_flight, std::int64_t step);

/// From the bytes of all ranks. Throws DamagedBytes if they do not fit the part.
InFlight load_part(const Blueprint& blueprint, std::span<const std::string_view> states,
                   std::int64_t step, Part& part);

}  // namespace wireloom::snn
