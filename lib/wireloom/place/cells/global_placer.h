#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "wireloom/base/monitor.h"
#include "wireloom/device/device.h"
#include "wireloom/place/cells/problem.h"

namespace wireloom::place {

enum class GlobalStart : std::uint8_t {
  kCentre,   ///< In a heap at the region's centre.
  kRandom,   ///< Anywhere, and kept partly apart: answers differ more from seed to seed.
  kCurrent,  ///< Where the objects are, keeping their rough arrangement.
};

/// What a timer or a router has to say about a placement in the making. An empty part leaves what
/// holds already.
struct Feedback {
  std::vector<double> net_weights = {};  ///< By net of the problem, in place of its own.
  std::optional<PinNets> added_nets =
      {};  ///< Such as between a driver and a late sink. They replace the earlier ones.
  std::vector<float> inflation =
      {};  ///< By object: the factor on its area. It is cut to what the room allows.
};

/// Sees the problem with the objects' present centres, and their overflow.
using FeedbackSource = std::function<Feedback(const CellProblem&, double overflow)>;

struct GlobalOptions {
  /// The share of the free room that objects may fill. If they need more they are spread evenly.
  double density = 0.8;
  double overflow = 0.1;  ///< Stop once no more of the objects' area is beyond that density.
  std::optional<GridSize> bins = {};  ///< Rounded up to counts that transform fast.
  GlobalStart start = GlobalStart::kCentre;
  double pace = 1;  ///< How fast the density gains weight; the steps taken are inverse to it.
  FeedbackSource feedback = {};
  int feedback_steps = 10;  ///< From one call to the next.
  std::uint64_t seed = 1;
  int threads = 1;                   ///< Has no effect on the result.
  device::Device* device = nullptr;  ///< Takes the steps, if set.
};

struct GlobalResult {
  double density = 0;  ///< As used.
  double overflow = 0;
  GridSize bins;
  int steps = 0;
};

/// Spreads the objects over the room with short nets, in the manner of ePlace: Nesterov's method on
/// a smooth wirelength plus the energy of the objects as charges. They end inside the region, but
/// may still overlap a little. If the overflow stops falling, or the monitor asks for a stop, the
/// result is the most even one so far.
GlobalResult place_globally(CellProblem& problem, const GlobalOptions& options,
                            Monitor& monitor = Monitor::silent());

/// The same for the nodes of a design that are not fixed; for hard macros only if `move_macros` or
/// they are unplaced.
GlobalResult place_globally(Design& design, bool move_macros, const GlobalOptions& options,
                            Monitor& monitor = Monitor::silent());

/// What place_globally() would report for the objects as they lie. All must be placed.
GlobalResult measure_overflow(const CellProblem& problem, const GlobalOptions& options);

}  // namespace wireloom::place
