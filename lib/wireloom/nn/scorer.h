#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/device/portable.h"

// One small network that gives each of any number of candidates a logit from its features:
//   logit = kGain * (output . relu(hidden f + bias) + direct . f)
// Results do not depend on the processor's vector width.

namespace wireloom::nn {

constexpr int kFeatures = 16;
constexpr int kHidden = 16;
constexpr float kGain = 4;

// Where the weights lie. The hidden layer comes first, by feature and then by unit.
constexpr int kBiasAt = kFeatures * kHidden;
constexpr int kOutputAt = kBiasAt + kHidden;
constexpr int kDirectAt = kOutputAt + kHidden;
constexpr int kScorerWeights = kDirectAt + kFeatures;

/// Candidates come in blocks of this many, feature by feature, and the last block is padded.
constexpr int kBlock = 16;

WIRELOOM_HOST_DEVICE constexpr std::size_t padded(std::size_t count) {
  return (count + kBlock - 1) / kBlock * kBlock;
}

WIRELOOM_HOST_DEVICE constexpr std::size_t feature_at(std::size_t candidate, int feature) {
  return (candidate / kBlock * kFeatures + feature) * kBlock + candidate % kBlock;
}

// One candidate at a time, for a device. `own` points to its first feature. The sums run in the
// order of the vector code, so that the logits are the same.

WIRELOOM_HOST_DEVICE inline float hidden_sum(const float* weights, const float* own, int unit) {
  float sum = weights[kBiasAt + unit];
  for (int i = 0; i < kFeatures; ++i) sum += own[i * kBlock] * weights[i * kHidden + unit];
  return sum;
}

WIRELOOM_HOST_DEVICE inline float logit_of(const float* weights, const float* own) {
  float logit = 0;
  for (int i = 0; i < kFeatures; ++i) logit += own[i * kBlock] * weights[kDirectAt + i];
  for (int unit = 0; unit < kHidden; ++unit) {
    const float sum = hidden_sum(weights, own, unit);
    logit += (sum > 0 ? sum : 0) * weights[kOutputAt + unit];
  }
  return kGain * logit;
}

/// The logit's derivative by one weight, given each unit's hidden_sum().
WIRELOOM_HOST_DEVICE inline float logit_slope_by(int weight, const float* weights, const float* own,
                                                 const float* hidden) {
  if (weight >= kDirectAt) return kGain * own[(weight - kDirectAt) * kBlock];
  const int unit = weight % kHidden;
  if (hidden[unit] <= 0) return 0;
  if (weight >= kOutputAt) return kGain * hidden[unit];
  const float input = weight >= kBiasAt ? 1 : own[weight / kHidden * kBlock];
  return kGain * weights[kOutputAt + unit] * input;
}

/// All candidates start about equally likely.
std::vector<float> initial_scorer_weights(std::uint64_t seed);

/// Writes padded(count) logits.
void score(const float* weights, const float* features, std::size_t count, float* logits);

/// Adds to `gradient` what follows from the slopes of the logits of the `chosen` candidates.
void add_scorer_gradient(const float* weights, const float* features,
                         std::span<const std::uint32_t> chosen, const float* slopes,
                         float* gradient);

struct Softmax {
  float log_sum;  ///< A logit less this is its log-probability.
  float entropy;
};

/// Both arrays hold padded(count) values. It overwrites the padding of `logits`.
Softmax softmax(float* logits, std::size_t count, float* probabilities);

}  // namespace wireloom::nn
