#include "wireloom/snn/gpu/spike_log.h"

#include <algorithm>

namespace wireloom::snn::gpu {

SpikeLog::SpikeLog(device::Device& device) : device_(device), status_(device, 1, "the spikes") {
  publish_end();
}

void SpikeLog::publish_end() {
  const Status status = {static_cast<std::uint32_t>(mirror_.size())};
  status_.upload({&status, 1});
}

void SpikeLog::reserve(std::size_t count) {
  constexpr std::size_t kMaxEntries = INT32_MAX;
  if (mirror_.size() + count <= entries_.size()) return;
  mirror_.erase(mirror_.begin(), mirror_.begin() + begin_);
  begin_ = 0;
  const std::size_t needed = mirror_.size() + count;
  if (needed > kMaxEntries) throw SystemError("too many spikes are on their way for one device");
  // The spare half makes this happen seldom.
  if (needed + needed / 2 > entries_.size()) {
    entries_ = {};
    entries_ = {device_, std::min(2 * needed, kMaxEntries), "the spikes on their way"};
  }
  entries_.upload(mirror_);
  publish_end();
}

void SpikeLog::prepare(std::int64_t oldest_stamp, std::size_t count) {
  const auto is_old = [&](const LoggedSpike& spike) {
    return static_cast<std::int32_t>(spike.stamp - static_cast<std::uint32_t>(oldest_stamp)) < 0;
  };
  while (begin_ < mirror_.size() && is_old(mirror_[begin_])) ++begin_;
  reserve(count);
}

void SpikeLog::append(std::span<const Spike> spikes) {
  if (spikes.empty()) return;
  reserve(spikes.size());
  const std::size_t first = mirror_.size();
  for (const Spike& spike : spikes) {
    mirror_.push_back({spike.neuron, static_cast<std::uint32_t>(spike.stamp), 1});
  }
  entries_.upload(std::span(mirror_).subspan(first), first);
  publish_end();
}

Status SpikeLog::collect(std::int64_t now, std::vector<Spike>& out) {
  const Status status = status_.read(0);
  const std::size_t first = mirror_.size();
  mirror_.resize(status.log_end);
  const std::span<LoggedSpike> fresh = std::span(mirror_).subspan(first);
  entries_.download(fresh, first);
  for (const LoggedSpike& spike : fresh) {
    const std::uint32_t age = static_cast<std::uint32_t>(now) - spike.stamp;
    out.insert(out.end(), spike.count, Spike{now - age, spike.neuron});
  }
  return status;
}

void SpikeLog::clear() {
  mirror_.clear();
  begin_ = 0;
  publish_end();
}

}  // namespace wireloom::snn::gpu
