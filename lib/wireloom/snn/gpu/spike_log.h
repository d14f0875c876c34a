#pragma once

#include <span>
#include <vector>

#include "wireloom/device/buffer.h"
#include "wireloom/snn/engine/spike.h"
#include "wireloom/snn/gpu/neuron_io.h"

namespace wireloom::snn::gpu {

/// The spikes that may still be on their way, on a device and mirrored on the host. Kernels append
/// to it, and cannot run out of room: it grows before each batch to hold the worst case.
class SpikeLog {
 public:
  explicit SpikeLog(device::Device& device);

  /// Lets go of spikes before `oldest_stamp`, and makes room for `count` more.
  void prepare(std::int64_t oldest_stamp, std::size_t count);

  /// Adds spikes that no kernel here has made.
  void append(std::span<const Spike> spikes);

  /// Waits for the kernels, and adds what they have appended to `out`. Their stamps are at most
  /// `now`.
  Status collect(std::int64_t now, std::vector<Spike>& out);

  void clear();

  [[nodiscard]] std::uint32_t begin() const { return begin_; }
  [[nodiscard]] Span<LoggedSpike> entries() { return entries_; }
  [[nodiscard]] Span<Status> status() { return status_; }

 private:
  void reserve(std::size_t count);
  void publish_end();

  device::Device& device_;
  device::Buffer<LoggedSpike> entries_;
  device::Buffer<Status> status_;
  std::vector<LoggedSpike> mirror_;
  std::uint32_t begin_ = 0;
};

}  // namespace wireloom::snn::gpu
