#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "wireloom/chip/geometry.h"

namespace wireloom::route {

/// Grows a tree from the driver: the next pin j joins the node i with the least
/// alpha * (path from the driver to i) + distance(i, j). Keeps its memory between nets.
class SpanningTreeBuilder {
 public:
  /// Fills `parent`, which is as long as `pins`. The driver is its own parent.
  void build(std::span<const chip::Xy> pins, std::uint32_t driver, float alpha,
             std::span<std::uint32_t> parent);

 private:
  /// The pins sorted along one direction.
  struct Ranking {
    std::vector<std::uint32_t> pin;   ///< By rank.
    std::vector<std::uint32_t> rank;  ///< By pin.
  };

  void grow_on_neighbours(std::span<const chip::Xy> pins, std::uint32_t driver, float alpha,
                          std::span<std::uint32_t> parent);
  void rank_pins(std::span<const chip::Xy> pins);
  void find_neighbours(std::span<const chip::Xy> pins);
  void sweep_octant(int octant);

  std::vector<std::pair<chip::Length, std::uint32_t>> keys_;
  std::array<Ranking, 4> rankings_;  ///< By x, y, y + x and y - x.
  std::vector<std::uint32_t> fenwick_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
  std::vector<std::uint32_t> start_;  ///< By pin, into `neighbours_`.
  std::vector<std::uint32_t> neighbours_;
  std::vector<float> cost_;
  std::vector<float> path_;
  std::vector<std::uint64_t> offers_;  ///< A heap of costs with pins.
};

}  // namespace wireloom::route
