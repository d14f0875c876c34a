#pragma once

#include "wireloom/route/router.h"

namespace wireloom::route {

/// The router takes any chip and poses, as a placer needs. This refuses those whose figures would
/// mislead a user, with an InputError that names the cause: something unplaced or outside the die,
/// or a layer of the DEF that no LEF defines. It warns of masters with shapes on such a layer.
void require_routable(const Router& router, const chip::Poses& poses, Monitor& monitor);

}  // namespace wireloom::route
