#pragma once

#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/flow/chip_names.h"

namespace wireloom::flow {

/// What is there before the placer begins, and what it has to place.
struct Start {
  Poses poses;  ///< All that is to be placed is unplaced.
  std::vector<InstanceId> macros;
};

/// Removes loose fillers, and the loose gates from `first_stale` on, which an earlier netlist has
/// left behind. Ports stay unless they lie illegally. Throws a CheckFailure for a pad that has no
/// place and does not belong in the core.
Start find_start(const Chip& chip, InstanceId first_stale, Monitor& monitor);

/// Throws a CheckFailure if what is fixed overlaps in the core, leaves the die, or breaks the
/// user's own rules. Flows live with its other faults, such as macros in the pad ring or pins off
/// tracks.
void require_legal_start(const Chip& chip, const Start& start, bool has_own_rules);

/// Moves the ports that `start` leaves unplaced to where their nets are in `poses`.
void place_ports_again(const Chip& chip, const Start& start, Poses& poses);

/// Where `earlier` has the instances and ports of `chip`, by their names. Those that it lacks, and
/// macros of another size, are unplaced.
Poses earlier_poses(const Chip& chip, const Chip& earlier);

/// Gives the macros and ports their `earlier` places wherever the rules still allow that.
Start keep_earlier(const Chip& chip, Start start, const Poses& earlier, Monitor& monitor);

/// Makes room for the loose macros of `kept`. As many again are freed of those that `all` has
/// loose: the ones that lie nearest to the widest free space.
Start free_more(const Chip& chip, const Start& all, Start kept);

}  // namespace wireloom::flow
