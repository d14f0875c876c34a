#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wireloom::nn {

/// The state of Adam (Kingma and Ba, 2015), in Keras's form and with its decay rates.
struct Adam {
  std::vector<float> mean;    ///< Of the gradients; empty before the first step.
  std::vector<float> square;  ///< The mean of their squares.
  std::uint64_t steps = 0;

  void step(std::span<float> weights, std::span<const float> gradient, double rate, double epsilon);
};

/// Scales `gradient` down to the norm `most`, unless that is 0. Returns the norm that it had.
double clip_norm(std::span<float> gradient, double most);

}  // namespace wireloom::nn
