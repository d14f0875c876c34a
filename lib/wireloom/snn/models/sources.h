#pragma once

#include "wireloom/snn/models/neuron_model.h"

// Populations that only emit. They have no state, and may fire several times in a step.

namespace wireloom::snn {

/// `poisson_source`: a train of its own for each neuron, with stamps in (start, stop].
ModelType poisson_source_type();

/// `spike_source`: every neuron fires at the given `times`.
ModelType spike_source_type();

}  // namespace wireloom::snn
