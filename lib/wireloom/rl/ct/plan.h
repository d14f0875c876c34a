#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/rl/ct/layout.h"
#include "wireloom/rl/ct/network.h"
#include "wireloom/simd/aligned_vector.h"

namespace wireloom::rl::ct {

/// The host's copy of what Tables points to, and the way between flat and packed weights.
struct Plan {
  Layout layout{};
  simd::AlignedVector<float> inputs;
  std::vector<std::int32_t> taps;
  std::vector<Segment> segments;
  std::vector<std::uint32_t> first_segment;
  std::vector<Neighbour> neighbours;
  std::vector<float> per_degree;
  std::vector<std::uint32_t> order;

  std::size_t flat_size = 0;
  std::vector<std::int32_t> source;  ///< By packed weight: its flat index, or -1 for padding.

  void pack(std::span<const float> flat, std::span<float> packed) const;
  void add_unpacked(std::span<const float> packed_gradient, std::span<float> flat_gradient) const;

  /// Throws unless a step is left and every cell is on the grid.
  void check(State state) const;
};

std::unique_ptr<Network> make_device_network(std::shared_ptr<const Plan> plan,
                                             device::Device& device);

}  // namespace wireloom::rl::ct
