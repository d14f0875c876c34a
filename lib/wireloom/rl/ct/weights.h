#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace wireloom::rl::ct {

struct Shape {
  int gcn_layers = 3;
  int node_dim = 8;
  int max_grid = 128;  ///< The side of the policy head's image: a multiple of 16.
};

/// The channels of the policy head's first image, and after each transposed convolution.
constexpr std::array<int, 6> kHeadChannels = {32, 16, 8, 4, 2, 1};
constexpr int kConvolutions = 5;
constexpr int kTaps = 9;
/// Metadata; mean, variance, maximum and minimum of the edges; attention; the current node.
constexpr int kStateParts = 7;

/// Where one layer lies in the flat vector: a matrix [tap][input][output], then a bias [output].
struct FlatLayer {
  std::size_t first = 0;
  int taps = 1;
  int inputs = 0;
  int outputs = 0;

  [[nodiscard]] std::size_t weight(int tap, int input, int output) const {
    return first + (static_cast<std::size_t>(tap) * inputs + input) * outputs + output;
  }
  [[nodiscard]] std::size_t bias(int output) const { return weight(taps, 0, output); }
  [[nodiscard]] std::size_t end() const { return bias(outputs); }
};

/// The layers in the order of the flat vector, which policy files store.
struct FlatLayout {
  /// Throws a UsageError for a shape that the network cannot have.
  explicit FlatLayout(const Shape& shape);

  FlatLayer metadata, nodes;
  std::vector<FlatLayer> edges;  ///< Inputs: the one node, the other, the edge's weight.
  FlatLayer query, key, value;
  std::array<FlatLayer, 3> value_head;
  FlatLayer first_image;  ///< Outputs by row, column and channel.
  std::array<FlatLayer, kConvolutions> convolutions;
  std::vector<FlatLayer> all;

  [[nodiscard]] std::size_t size() const { return all.back().end(); }
  [[nodiscard]] std::size_t value_head_begin() const { return value_head.front().first; }
  [[nodiscard]] std::size_t value_head_end() const { return value_head.back().end(); }
};

/// Glorot-normal matrices and zero biases.
std::vector<float> initial_weights(const Shape& shape, std::uint64_t seed);

}  // namespace wireloom::rl::ct
