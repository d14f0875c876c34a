#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wireloom/snn/network/network.h"

namespace wireloom::snn {

enum class Precision : std::uint8_t { kSingle, kDouble };

constexpr int kMaxLanes = 4;

/// The most neurons in one Chunk: their state and inputs stay in the first-level cache.
constexpr std::uint32_t kChunkNeurons = 1024;

/// How a model takes its synaptic input: as `ports` times `width` sums, called lanes. Receptor r
/// feeds lane r, or the last lane if there are fewer, which is how equal receptors merge. A
/// synapse that goes by sign feeds receptor 0 or kInhibitory.
struct InputShape {
  static constexpr std::uint8_t kInhibitory = 2;

  std::uint32_t ports = 2;  ///< 0, 1 or 2
  std::uint32_t width = 1;  ///< 2 lets one synapse feed both lanes of a port.

  [[nodiscard]] std::uint32_t lanes() const { return ports * width; }

  [[nodiscard]] std::uint32_t lane(std::uint8_t receptor, double weight) const {
    if (receptor == kReceptorBySign) receptor = weight < 0 ? kInhibitory : 0;
    return receptor < lanes() ? receptor : lanes() - 1;
  }
};

/// The neurons `begin` to `begin + count - 1` of a group, in one step.
struct Chunk {
  std::int64_t step = 0;
  std::uint32_t begin = 0;  ///< A multiple of kChunkNeurons.
  std::uint32_t count = 0;
  double current_pa = 0;  ///< Of the DC inputs.
  /// For each lane, `count` sums of the weights that are due, in the run's precision.
  std::array<const void*, kMaxLanes> lanes{};

  template <typename Real>
  [[nodiscard]] const Real* input(int lane) const {
    return static_cast<const Real*>(lanes[lane]);
  }
};

/// An array with an element for each neuron of a group.
struct Column {
  void* data = nullptr;
  std::size_t element_bytes = 0;
};

/// Thrown by a group whose neuron is no longer finite. The engine adds the name and the time.
struct NotFinite {
  std::uint32_t neuron = 0;  ///< In the group.
};

/// Some neurons of one population, which one thread at a time steps.
class NeuronGroup {
 public:
  virtual ~NeuronGroup() = default;

  /// Appends those that fire, by their index in the group: ascending, once for each spike.
  virtual void step(const Chunk& chunk, std::vector<std::uint32_t>& fired) = 0;

  /// A short cut that a model may offer, for a chunk without lanes: as step(), but the input is
  /// `unit` times `sums`, which it sets back to 0. A port's sums are `port_stride` after the last.
  /// False if it did nothing.
  virtual bool step_on_sums(const Chunk& /*chunk*/, std::int32_t* /*sums*/,
                            std::size_t /*port_stride*/, float /*unit*/,
                            std::vector<std::uint32_t>& /*fired*/) {
    return false;
  }

  /// See NeuronModel::absorbs_at_once().
  virtual void absorb(const Chunk& /*chunk*/) {}

  [[nodiscard]] virtual double voltage_mv(std::uint32_t neuron) const = 0;

  /// All that changes in a run. A checkpoint saves and overwrites these.
  virtual std::vector<Column> state() = 0;
};

/// A neuron model with the parameters of one population. Any thread may call it.
class NeuronModel {
 public:
  virtual ~NeuronModel() = default;

  [[nodiscard]] virtual InputShape input_shape() const = 0;

  /// If so, the spikes of a step with a delay of one step reach NeuronGroup::absorb() before that
  /// step is over, and step() gets only the population's drives, or null lanes if it has none.
  [[nodiscard]] virtual bool absorbs_at_once() const { return false; }

  /// Of one neuron. It bounds the sums.
  [[nodiscard]] virtual std::uint32_t most_spikes_in_a_step() const { return 1; }

  [[nodiscard]] virtual double bytes_per_neuron() const = 0;

  /// `members` are ascending indices in the population, and outlive the group. Whatever is drawn
  /// must depend on them alone, not on how the population is split.
  [[nodiscard]] virtual std::unique_ptr<NeuronGroup> make_group(
      std::span<const std::uint32_t> members) const = 0;
};

/// What a model is set up with, beside its population.
struct ModelContext {
  double dt_ms = 0.1;
  std::uint64_t seed = 1;
  Precision precision = Precision::kSingle;
};

/// An entry of the registry. `make` copies what it needs of the population.
struct ModelType {
  ModelSchema schema;
  std::shared_ptr<const NeuronModel> (*make)(const Population&, const ModelContext&) = nullptr;
};

}  // namespace wireloom::snn
