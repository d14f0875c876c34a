#pragma once

#include "wireloom/cli/command.h"
#include "wireloom/comm/processors.h"
#include "wireloom/comm/world.h"

namespace wireloom::tools {

/// For a tool that may run as several ranks: --threads, whose default is this rank's share of its
/// machine, and `world`, which is set before the tool's body runs.
inline void add_ranks(cli::Command& command, comm::Communicator*& world, int& threads) {
  command.threads(threads);
  command.ranks([&] {
    world = &comm::join_world();
    const int share = comm::default_rank_threads(*world);
    if (!command.given("--threads")) threads = share;
    return world->rank();
  });
}

inline void refuse_shared_stdin(const comm::Communicator& world, bool reads_stdin) {
  if (world.size() > 1 && reads_stdin)
    throw UsageError("only one rank gets standard input; name files that all can read");
}

}  // namespace wireloom::tools
