#pragma once

#include <span>
#include <vector>

#include "wireloom/device/buffer.h"
#include "wireloom/snn/engine/part.h"
#include "wireloom/snn/gpu/delivery_kernel.h"

namespace wireloom::snn::gpu {

/// A rank's static synapses on a device. The shards' tables, which suit threads, are joined into
/// one row for each source, which suits warps.
class DeviceSynapses {
 public:
  /// `slot_bases` has, for each shard, where its slots begin among the device's sums.
  DeviceSynapses(device::Device& device, const Part& part, NeuronId neuron_count,
                 std::span<const std::uint32_t> slot_bases);

  /// With the synapses and the shape of the grid filled in.
  [[nodiscard]] const Deliver& kernel() const { return kernel_; }

  [[nodiscard]] bool empty() const { return runs_.size() == 0; }
  [[nodiscard]] std::uint64_t row_size(NeuronId source) const { return row_sizes_[source]; }

 private:
  device::Buffer<std::uint64_t> row_starts_;
  device::Buffer<DeviceRun> runs_;
  device::Buffer<std::uint32_t> words_;
  device::Buffer<WeightKind> kinds_;
  std::vector<std::uint64_t> row_sizes_;
  Deliver kernel_;
};

}  // namespace wireloom::snn::gpu
