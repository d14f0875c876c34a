#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wireloom/base/random.h"
#include "wireloom/netlist/design.h"
#include "wireloom/rl/episode.h"
#include "wireloom/rl/ppo_loss.h"
#include "wireloom/rl/snapshot.h"

namespace wireloom::rl {

/// The observations of one episode, in the form that its policy wants.
struct Trace {
  virtual ~Trace() = default;
};

/// One step of a minibatch.
struct Sample {
  const Trace* trace;
  std::uint32_t step;
  Target target;
};

/// A part of a minibatch. Parts are summed in their order, whoever computes them.
struct Shard {
  std::vector<Sample> samples;
  std::vector<float> gradient;  ///< Of the sum of the samples' losses.
  LossSums sums;
};

struct Played {
  Episode episode;      ///< Without the hashes and numbers.
  Placement placement;  ///< Meaningless after a dead end.
};

/// A network together with its environment, on some designs, which it borrows. The weights are the
/// caller's: one flat vector. Any number of threads may call the const methods at once.
class Policy {
 public:
  virtual ~Policy() = default;

  [[nodiscard]] virtual std::vector<float> initial_weights(std::uint64_t seed) const = 0;

  /// Must come before any episode on that design. Earlier traces of it become void.
  virtual void set_stage(std::size_t design, const Stage& stage) = 0;

  /// Draws each action from `random`, or without it takes the likeliest.
  [[nodiscard]] virtual Played play(std::size_t design, std::span<const float> weights,
                                    RandomStream* random) const = 0;

  /// Why the episode cannot have been played here, such as a masked action; empty if it can.
  [[nodiscard]] virtual std::string fault_in(std::size_t design, const Episode& episode) const = 0;

  /// Rebuilds the observations of a faultless episode in `trace`, whose memory it may reuse.
  virtual void replay(std::size_t design, const Episode& episode,
                      std::unique_ptr<Trace>& trace) const = 0;

  /// Sets each shard's gradient and sums.
  virtual void differentiate(std::span<const float> weights, const LossSettings& loss,
                             std::span<Shard> shards, int threads) = 0;
};

}  // namespace wireloom::rl
