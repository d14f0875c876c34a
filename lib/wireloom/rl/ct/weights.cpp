#include "wireloom/rl/ct/weights.h"

#include <cmath>

#include "wireloom/base/error.h"
#include "wireloom/base/random.h"
#include "wireloom/rl/ct/graph.h"

namespace wireloom::rl::ct {

FlatLayout::FlatLayout(const Shape& shape) {
  if (shape.gcn_layers < 1 || shape.gcn_layers > 16) {
    throw UsageError("num_gcn_layers must be from 1 to 16");
  }
  if (shape.node_dim < 1 || shape.node_dim > 128) {
    throw UsageError("gcn_node_dim must be from 1 to 128");
  }
  if (shape.max_grid < 16 || shape.max_grid > 512 || shape.max_grid % 16 != 0) {
    throw UsageError("max_grid_size must be a multiple of 16, up to 512");
  }
  const auto add = [&](int inputs, int outputs, int taps = 1) {
    all.push_back({all.empty() ? 0 : size(), taps, inputs, outputs});
    return all.back();
  };
  const int width = shape.node_dim;
  metadata = add(Graph().metadata.size(), width);
  nodes = add(Graph::kFeatures, width);
  for (int layer = 0; layer < shape.gcn_layers; ++layer) edges.push_back(add(2 * width + 1, width));
  query = add(width, width);
  key = add(width, width);
  value = add(width, width);
  value_head = {add(kStateParts * width, 32), add(32, 8), add(8, 1)};
  const int side = shape.max_grid / 16;
  first_image = add(kStateParts * width, side * side * kHeadChannels[0]);
  for (int i = 0; i < kConvolutions; ++i) {
    convolutions[i] = add(kHeadChannels[i], kHeadChannels[i + 1], kTaps);
  }
}

std::vector<float> initial_weights(const Shape& shape, std::uint64_t seed) {
  // As in Keras: cut off at two deviations, and widened to make up for that.
  constexpr double kCutDeviation = 0.87962566103423978;
  const FlatLayout layout(shape);
  std::vector<float> weights(layout.size());
  for (const FlatLayer& layer : layout.all) {
    RandomStream random(seed, {layer.first});
    const double deviation = std::sqrt(2.0 / (layer.taps * (layer.inputs + layer.outputs)));
    for (std::size_t i = layer.first; i < layer.bias(0); ++i) {
      double draw = random.normal();
      while (std::abs(draw) > 2) draw = random.normal();
      weights[i] = static_cast<float>(draw * deviation / kCutDeviation);
    }
  }
  return weights;
}

}  // namespace wireloom::rl::ct
