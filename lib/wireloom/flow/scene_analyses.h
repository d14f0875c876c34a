#pragma once

#include "wireloom/route/router.h"
#include "wireloom/timing/timer.h"
#include "wireloom/view/scene.h"

// What the router and the timer add to the scene of a real design at the same poses.

namespace wireloom::flow {

/// The maps of congestion, the regions that overflow, the figures, and any routes.
void add_routing(view::Scene& scene, const route::Router& router, const chip::Poses& poses,
                 const route::Result& result);

/// The slacks and the worst paths of the timer's last run.
void add_timing(view::Scene& scene, const timing::Timer& timer, const chip::Poses& poses);

}  // namespace wireloom::flow
