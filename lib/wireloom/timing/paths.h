#pragma once

#include <vector>

#include "wireloom/timing/timer.h"

namespace wireloom::timing {

struct PathPoint {
  ConnectionId pin = kNone;  ///< Into Chip::nets.connections.
  Edge edge = kRise;
  float arrival_ns = 0;
  float slew_ns = 0;         ///< As the pin's library measures it.
  float load_pf = 0;         ///< Of a driver.
  std::uint32_t fanout = 0;  ///< Of a driver; 0 for any other pin.
};

/// The worst path to one endpoint.
struct Path {
  /// From a port, a register's clock pin or a latch's data pin. A driver and the next pin are
  /// joined by a net, which in Mode::kBuffered may stand for several with buffers between them.
  std::vector<PathPoint> points;
  float slack_ns = 0;
  float required_ns = 0;
  float margin_ns = 0;  ///< The setup time, output delay or the like.
  Graph::CheckDetail check;
};

/// Of the timer's last run, for up to `count` endpoints from the worst one on.
std::vector<Path> worst_paths(const Timer& timer, std::size_t count);

}  // namespace wireloom::timing
