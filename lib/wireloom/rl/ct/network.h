#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "wireloom/device/device.h"
#include "wireloom/rl/ct/graph.h"
#include "wireloom/rl/ct/weights.h"

namespace wireloom::rl::ct {

struct Plan;

/// Lays the network out for one graph; any number of Networks may share the result. Throws a
/// UsageError if the grid is larger than the policy head's image.
std::shared_ptr<const Plan> make_plan(const Graph& graph, const Shape& shape);

/// The grid cell, as row * columns + column, of each macro placed so far. The next one is current.
using State = std::span<const std::uint32_t>;

struct Output {
  std::span<const float> logits;  ///< By grid cell, unmasked.
  float value;
};

/// The states that follow the group before, up to but without `end`.
struct Group {
  std::uint32_t end;
  std::span<float> gradient;
};

/// Circuit Training's edge-based graph network with its value and policy heads. It holds scratch
/// memory, so give each thread its own.
class Network {
 public:
  /// Takes the number of a state and its output, sets the loss's derivative by each logit (they
  /// start at 0), and returns that by the value.
  using Loss = std::function<float(std::size_t, const Output&, std::span<float>)>;

  /// Runs on `device`, which it borrows, or without one on the calling thread.
  static std::unique_ptr<Network> make(std::shared_ptr<const Plan> plan,
                                       device::Device* device = nullptr);
  virtual ~Network() = default;

  /// Takes a copy, in about the time of one evaluate().
  virtual void set_weights(std::span<const float> weights) = 0;

  /// The logits last until the next call.
  virtual Output evaluate(State state) = 0;

  /// To each group's gradient it adds that of the sum of its states' losses, whatever the other
  /// groups are. `loss` is called in the states' order. A device works on many states at once, so
  /// give it the whole minibatch.
  virtual void add_gradients(std::span<const State> states, const Loss& loss,
                             std::span<const Group> groups) = 0;
};

}  // namespace wireloom::rl::ct
