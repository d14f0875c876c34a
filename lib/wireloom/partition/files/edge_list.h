#pragma once

#include "wireloom/base/input_file.h"
#include "wireloom/partition/hypergraph.h"

namespace wireloom::partition {

/// Reads a table of `FROM TO [WEIGHT]`. Vertices count from 0 if there is a vertex 0, else from 1,
/// which is noted on `monitor`; numbers that no row has weigh nothing. An edge listed in both
/// directions with the same weight is one edge; other repeats add up, and loops are left out.
Hypergraph read_edge_list(InputFile file, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::partition
