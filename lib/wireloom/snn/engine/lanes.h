#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "wireloom/simd/vectorise.h"
#include "wireloom/snn/engine/part.h"

namespace wireloom::snn {

/// The inputs of a chunk of neurons, as numbers in the run's precision.
template <typename Real>
class Lanes {
 public:
  /// Takes the chunk's sums, and leaves zeros.
  template <typename Sum>
  void harvest(const Slice& slice, Sum* sums, double scale, Chunk& chunk) {
    const auto unit = static_cast<Real>(1 / scale);
    const std::size_t count = chunk.count;
    for (std::uint32_t lane = 0; lane < slice.shape.lanes(); lane += slice.shape.width) {
      Sum* from = sums + slice.slot(chunk.begin, lane);
      Real* to = lanes_[lane].data();
      chunk.lanes[lane] = to;
      if (slice.shape.width == 1) {
        simd::vectorised([=] {
          WIRELOOM_INDEPENDENT_ITERATIONS
          for (std::size_t i = 0; i < count; ++i) {
            to[i] = static_cast<Real>(from[i]) * unit;
            from[i] = 0;
          }
        });
        continue;
      }
      Real* second = lanes_[lane + 1].data();
      chunk.lanes[lane + 1] = second;
      simd::vectorised([=] {
        WIRELOOM_INDEPENDENT_ITERATIONS
        for (std::size_t i = 0; i < count; ++i) {
          to[i] = static_cast<Real>(from[2 * i]) * unit;
          second[i] = static_cast<Real>(from[2 * i + 1]) * unit;
          from[2 * i] = 0;
          from[2 * i + 1] = 0;
        }
      });
    }
  }

  void clear(const Slice& slice, Chunk& chunk) {
    for (std::uint32_t lane = 0; lane < slice.shape.lanes(); ++lane) {
      std::fill_n(lanes_[lane].begin(), chunk.count, 0);
      chunk.lanes[lane] = lanes_[lane].data();
    }
  }

  void add(const Drive& drive, const Slice& slice, Chunk& chunk) {
    std::int32_t* counts = counts_.data();
    if (drive.kind == Input::Kind::kSpikes) {
      const std::size_t spikes = drive.spikes_in(chunk.step);
      if (spikes == 0) return;
      std::fill_n(counts, chunk.count, spikes);
    } else if (!drive.acts_in(chunk.step)) {
      return;
    } else if (drive.kind == Input::Kind::kDc) {
      chunk.current_pa += drive.amount;
      return;
    } else {
      drive.table.draw(step_key(drive.stream, chunk.step), &slice.members[chunk.begin], chunk.count,
                       counts);
    }
    simd::vectorised([=, count = std::size_t{chunk.count}, to = lanes_[drive.lane].data(),
                      amount = static_cast<Real>(drive.amount)] {
      WIRELOOM_INDEPENDENT_ITERATIONS
      for (std::size_t i = 0; i < count; ++i) to[i] += static_cast<Real>(counts[i]) * amount;
    });
  }

 private:
  // The extra line keeps the lanes from sharing sets of the cache.
  alignas(64) std::array<std::array<Real, kChunkNeurons + 16>, kMaxLanes> lanes_;
  alignas(64) std::array<std::int32_t, kChunkNeurons> counts_;
};

}  // namespace wireloom::snn
