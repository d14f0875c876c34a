#pragma once

#include "wireloom/base/output_file.h"
#include "wireloom/snn/engine/simulation.h"

namespace wireloom::snn {

/// Writes the synapses as they are now, as a sorted edge list that a network can load. Every rank
/// calls it; `out` is null on all but rank 0.
void write_edges(OutputFile* out, Simulation& simulation, bool only_plastic);

}  // namespace wireloom::snn
