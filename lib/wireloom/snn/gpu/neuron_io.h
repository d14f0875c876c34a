#pragma once

#include <cstdint>

#include "wireloom/device/portable.h"
#include "wireloom/snn/models/poisson.h"
#include "wireloom/snn/network/network.h"

// What every kernel of the spiking engine sees of a device's memory.

namespace wireloom::snn::gpu {

using device::Span;

/// The spikes of one neuron at one stamp.
struct LoggedSpike {
  NeuronId neuron = 0;
  std::uint32_t stamp = 0;  ///< The low bits, which is enough to tell its age.
  std::uint32_t count = 0;
};

/// All that the host reads after a batch of steps.
struct Status {
  std::uint32_t log_end = 0;
  /// Of the first state that was not finite, the complement of its step in the batch and of its
  /// neuron, so that the earliest is the greatest. Both are 0 while there is none.
  std::uint32_t fault_step = 0;
  std::uint32_t fault_neuron = 0;
};

/// Whole-number sums of weights, in one of two widths.
struct Sums {
  Span<std::int32_t> narrow;
  Span<std::int64_t> wide;
  double unit = 1;  ///< The weight that 1 stands for.

  WIRELOOM_HOST_DEVICE void add(std::uint32_t slot, std::int64_t amount) const {
    if (wide.empty()) {
      device::atomic_add(narrow[slot], static_cast<std::int32_t>(amount));
    } else {
      device::atomic_add(wide[slot], amount);
    }
  }

  /// Leaves 0.
  template <typename Real>
  [[nodiscard]] WIRELOOM_HOST_DEVICE Real take(std::uint32_t slot) const {
    const std::int64_t sum = wide.empty() ? narrow[slot] : wide[slot];
    if (sum != 0 && wide.empty()) narrow[slot] = 0;
    if (sum != 0 && !wide.empty()) wide[slot] = 0;
    return static_cast<Real>(sum) * static_cast<Real>(unit);
  }
};

/// A Drive, with its arrays in those of NeuronIo.
struct DeviceDrive {
  Input::Kind kind = Input::Kind::kPoisson;
  std::uint32_t lane = 0;
  double amount = 0;
  std::int64_t first_step = 0;
  std::int64_t end_step = 0;
  std::uint64_t stream = 0;
  std::uint32_t least = 0;
  std::uint32_t first = 0;  ///< Of its Poisson bounds or of its steps.
  std::uint32_t size = 0;
};

struct DeviceSlice {
  std::uint32_t first = 0;  ///< Its first neuron in the family.
  std::uint32_t size = 0;
  NeuronId population_first = 0;
  std::uint32_t first_slot = 0;
  std::uint32_t ports = 0;
  std::uint32_t width = 1;
  std::uint32_t first_drive = 0;
  std::uint32_t end_drive = 0;
};

/// How often `step` is among the ascending `steps`.
WIRELOOM_HOST_DEVICE inline std::uint32_t occurrences(Span<const std::int64_t> steps,
                                                      std::int64_t step) {
  std::size_t low = 0;
  for (std::size_t high = steps.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (steps[middle] < step) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  std::uint32_t count = 0;
  while (low + count < steps.size() && steps[low + count] == step) ++count;
  return count;
}

/// The inputs and outputs of one family's neurons in one step. A `neuron` counts from 0 through
/// the family's slices in order.
struct NeuronIo {
  std::int64_t step = 0;
  std::uint32_t step_in_batch = 0;
  Span<const DeviceSlice> slices;
  Span<const std::uint32_t> slice_of;  ///< For each neuron.
  Span<const std::uint32_t> members;   ///< For each neuron, its index in its population.
  Span<const DeviceDrive> drives;
  Span<const std::uint32_t> poisson_bounds;
  Span<const std::int64_t> spike_steps;
  Sums sums;
  Span<LoggedSpike> log;
  Span<Status> status;

  [[nodiscard]] WIRELOOM_HOST_DEVICE NeuronId id(std::uint32_t neuron) const {
    return slices[slice_of[neuron]].population_first + members[neuron];
  }

  /// Sets each of the neuron's lanes to the weights that are due, and clears their sums.
  template <int kLanes, typename Real>
  WIRELOOM_HOST_DEVICE void take_sums(std::uint32_t neuron, Real* lanes) const {
    const DeviceSlice slice = slices[slice_of[neuron]];
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      const std::uint32_t place = lane / slice.width * slice.size + (neuron - slice.first);
      lanes[lane] = sums.take<Real>(slice.first_slot + place * slice.width + lane % slice.width);
    }
  }

  /// Adds the Poisson and spike inputs to the lanes, and returns the DC inputs, in pA.
  template <int kLanes, typename Real>
  WIRELOOM_HOST_DEVICE double add_drives(std::uint32_t neuron, Real* lanes) const {
    const DeviceSlice slice = slices[slice_of[neuron]];
    double current_pa = 0;
    for (std::uint32_t index = slice.first_drive; index < slice.end_drive; ++index) {
      const DeviceDrive& drive = drives[index];
      std::uint32_t count = 0;
      if (drive.kind == Input::Kind::kSpikes) {
        count = occurrences(spike_steps.part(drive.first, drive.size), step);
      } else if (step < drive.first_step || step >= drive.end_step) {
        continue;
      } else if (drive.kind == Input::Kind::kDc) {
        current_pa += drive.amount;
      } else {
        const std::uint32_t word = neuron_word(step_key(drive.stream, step), members[neuron]);
        count = drive.least +
                bounds_below(poisson_bounds.at(drive.first, drive.size), drive.size, word);
      }
      // Comparing, not indexing, keeps the lanes in registers.
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
        if (count == 0 || lane != drive.lane) continue;
        lanes[lane] += static_cast<Real>(count) * static_cast<Real>(drive.amount);
      }
    }
    return current_pa;
  }

  /// At most once for a neuron in a step.
  WIRELOOM_HOST_DEVICE void fire(std::uint32_t neuron, std::uint32_t count = 1) const {
    log[device::atomic_add(status[0].log_end, 1)] = {id(neuron),
                                                     static_cast<std::uint32_t>(step + 1), count};
  }

  /// The neuron's state is no longer finite.
  WIRELOOM_HOST_DEVICE void fail(std::uint32_t neuron) const {
    if (device::atomic_max(status[0].fault_step, ~step_in_batch) > ~step_in_batch) return;
    device::atomic_max(status[0].fault_neuron, ~id(neuron));
  }
};

}  // namespace wireloom::snn::gpu
