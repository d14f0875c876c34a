#pragma once

#include <memory>

#include "wireloom/snn/connect/synapse_source.h"
#include "wireloom/snn/models/neuron_model.h"

namespace wireloom::snn {

/// The synapses of a projection, which depend on it and the seed alone. The precision decides only
/// how weights are stored. Throws an InputError for a delay out of range.
std::shared_ptr<const SynapseSource> make_synapse_source(const Network& network,
                                                         const Projection& projection,
                                                         Precision precision);

}  // namespace wireloom::snn
