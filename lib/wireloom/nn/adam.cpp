#include "wireloom/nn/adam.h"

#include <cmath>

namespace wireloom::nn {

void Adam::step(std::span<float> weights, std::span<const float> gradient, double rate,
                double epsilon) {
  constexpr float kMeanDecay = 0.9F;
  constexpr float kSquareDecay = 0.999F;
  // The mean of a dead unit would decay into the subnormal numbers, which are very slow.
  constexpr float kNegligible = 1e-30F;
  mean.resize(weights.size());
  square.resize(weights.size());
  const auto count = static_cast<double>(++steps);
  const auto size = static_cast<float>(rate * std::sqrt(1 - std::pow(kSquareDecay, count)) /
                                       (1 - std::pow(kMeanDecay, count)));
  const auto floor = static_cast<float>(epsilon);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    mean[i] += (1 - kMeanDecay) * (gradient[i] - mean[i] + kNegligible);
    square[i] += (1 - kSquareDecay) * (gradient[i] * gradient[i] - square[i] + kNegligible);
    weights[i] -= size * mean[i] / (std::sqrt(square[i]) + floor);
  }
}

double clip_norm(std::span<float> gradient, double most) {
  double squares = 0;
  for (const double value : gradient) squares += value * value;
  const double norm = std::sqrt(squares);
  if (most > 0 && norm > most) {
    const auto factor = static_cast<float>(most / norm);
    for (float& value : gradient) value *= factor;
  }
  return norm;
}

}  // namespace wireloom::nn
