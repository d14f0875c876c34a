#pragma once

#include <span>

#include "wireloom/snn/engine/simulation.h"

namespace wireloom::snn::dtb {

/// Follows the steps of one rank, between the engine and its back end.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Makes the simulation that is built with `options` report here, a step at a time. This must
  /// outlive it.
  void attach_to(EngineOptions& options);

  /// Both last as long as the simulation.
  virtual void built(const Blueprint& blueprint, const Part& part) = 0;

  virtual void neurons_stepped() {}
  virtual void spikes_arrived() {}
  virtual void spikes_delivered(std::span<const Spike> /*of_all_ranks*/) {}

  /// The groups have been changed, or have been loaded from a checkpoint.
  virtual void changed() {}
  virtual void restarted() {}
};

}  // namespace wireloom::snn::dtb
