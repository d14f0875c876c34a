#pragma once

#include "wireloom/rl/snapshot.h"

namespace wireloom::rl {

/// The small policy, pre-trained on generated designs by the target `policy` of Makefile.wrappers.
Snapshot shipped_policy();

}  // namespace wireloom::rl
