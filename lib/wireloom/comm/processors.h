#pragma once

#include <span>

#include "wireloom/base/resources.h"
#include "wireloom/comm/communicator.h"

namespace wireloom::comm {

/// The threads for `own`, which is one of the `ranks` of a machine. Each processor is split among
/// those that may run on it, and a quota among those that it binds.
int share_of_processors(const Processors& own, std::span<const Processors> ranks);

/// OMP_NUM_THREADS if set, else this rank's share. Every rank must call it.
int default_rank_threads(Communicator& world);

}  // namespace wireloom::comm
