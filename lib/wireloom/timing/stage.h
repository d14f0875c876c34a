#pragma once

#include "wireloom/timing/state.h"

namespace wireloom::timing {

/// Works out a node's delays, arrivals and the signals at its taps, from its load and the nodes
/// that lead to it. It writes nothing of another node's.
void time_stage(State& state, std::uint32_t node);

}  // namespace wireloom::timing
