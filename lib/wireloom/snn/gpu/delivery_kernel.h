#pragma once

#include "wireloom/snn/connect/record.h"
#include "wireloom/snn/gpu/neuron_io.h"

namespace wireloom::snn::gpu {

/// Synapses of one source that share a delay and a kind of weight. Among the words they are a slot
/// for each, then the codes of their weights.
struct alignas(16) DeviceRun {
  std::uint64_t first_word = 0;
  std::uint16_t delay = 0;
  std::uint16_t count = 0;
  std::uint32_t kind = 0;
};

struct WeightKind {
  WeightFormat format = WeightFormat::kShared;
  UnitValue unit;
};

WIRELOOM_HOST_DEVICE constexpr std::uint32_t run_words(std::uint32_t count, WeightFormat format) {
  return count + (count * weight_bytes(format) + 3) / 4;
}

/// ENLARGE's delay-aware delivery: adds the runs that are due in `step`, of all spikes still on
/// their way. Only the device knows how many those are, so a fixed number of teams share them out.
/// The warps of a team share a spike's runs, and the lanes of a warp share a run's synapses.
struct Deliver {
  std::int64_t step = 0;
  std::uint32_t teams = 1;
  std::uint32_t warps = 1;
  std::uint32_t lanes = 32;
  std::uint32_t log_begin = 0;           ///< Unless there is `late_begin`.
  Span<const std::uint32_t> late_begin;  ///< The `mark` of an earlier step.
  Span<std::uint32_t> mark;              ///< Gets the log's end.
  Span<const Status> status;
  Span<const LoggedSpike> log;
  Span<const std::uint64_t> row_starts;  ///< For each neuron of the network, into `runs`.
  Span<const DeviceRun> runs;            ///< Ascending by delay within a row.
  Span<const std::uint32_t> words;
  Span<const WeightKind> kinds;
  Sums sums;

  [[nodiscard]] WIRELOOM_HOST_DEVICE std::size_t threads() const {
    return std::size_t{teams} * warps * lanes;
  }

  WIRELOOM_HOST_DEVICE void operator()(std::size_t index) const {
    const auto thread = static_cast<std::uint32_t>(index);
    const std::uint32_t end = status[0].log_end;
    if (thread == 0 && !mark.empty()) mark[0] = end;
    const std::uint32_t begin = late_begin.empty() ? log_begin : late_begin[0];
    for (std::uint32_t entry = begin + thread / lanes / warps; entry < end; entry += teams) {
      const LoggedSpike spike = log[entry];
      const std::uint32_t delay = static_cast<std::uint32_t>(step + 1) - spike.stamp;
      const std::uint64_t row_end = row_starts[spike.neuron + 1];
      std::uint64_t at =
          first_run(row_starts[spike.neuron], row_end, delay) + thread / lanes % warps;
      for (; at < row_end && runs[at].delay == delay; at += warps) {
        add_run(runs[at], spike.count, thread % lanes);
      }
    }
  }

 private:
  [[nodiscard]] WIRELOOM_HOST_DEVICE std::uint64_t first_run(std::uint64_t low, std::uint64_t high,
                                                             std::uint32_t delay) const {
    while (low < high) {
      const std::uint64_t middle = (low + high) / 2;
      if (runs[middle].delay < delay) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  WIRELOOM_HOST_DEVICE void add_run(DeviceRun run, std::int64_t spikes, std::uint32_t lane) const {
    const WeightKind kind = kinds[run.kind];
    const std::uint32_t* slots = words.at(run.first_word, run_words(run.count, kind.format));
    const auto* codes = reinterpret_cast<const std::byte*>(slots + run.count);
    for (std::uint32_t i = lane; i < run.count; i += lanes) {
      const std::byte* weights = codes + i * weight_bytes(kind.format);
      for (int k = 0; k < weight_count(kind.format); ++k) {
        sums.add(slots[i] + k, spikes * fixed_weight(weights, kind.format, k, kind.unit));
      }
    }
  }
};

/// Clears the sums of a family.
struct DropSums {
  NeuronIo io;

  WIRELOOM_HOST_DEVICE void operator()(std::size_t neuron) const {
    const DeviceSlice slice = io.slices[io.slice_of[neuron]];
    const std::uint32_t lanes = slice.ports * slice.width;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      const auto index = static_cast<std::uint32_t>(neuron) - slice.first;
      static_cast<void>(io.sums.take<float>(slice.first_slot + index * lanes + lane));
    }
  }
};

}  // namespace wireloom::snn::gpu
