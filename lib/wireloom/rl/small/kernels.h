#pragma once

#include <cfloat>
#include <cstdint>

#include "wireloom/device/block.h"
#include "wireloom/nn/scorer.h"
#include "wireloom/rl/ppo_loss.h"

// The small policy's forward and backward passes on a device.

namespace wireloom::rl {

/// A candidate that is less likely adds too little to a gradient to be worth the time.
WIRELOOM_HOST_DEVICE inline float least_probability(std::uint32_t count, const LossSettings& loss) {
  return loss.exact ? 0 : fminf(1e-4F, 0.1F / static_cast<float>(count));
}

struct DeviceSample {
  std::size_t first_feature;
  std::size_t first_logit;
  std::uint32_t count;
  std::uint32_t chosen;
  Target target;
};

/// One block for each sample: its logits, its loss and its gradient.
struct DifferentiateSamples {
  static constexpr int kMaxThreads = 320;
  static constexpr int kTile = 128;  // Candidates whose hidden units are in shared memory at once.
  static constexpr std::size_t kSharedBytes =
      sizeof(float) * (nn::kScorerWeights + kMaxThreads + kTile * nn::kHidden);
  static_assert(kMaxThreads >= nn::kScorerWeights);

  device::Span<const float> weights;
  device::Span<const float> features;
  device::Span<const DeviceSample> samples;
  LossSettings loss;
  device::Span<float> logits;     ///< Scratch; they turn into their slopes.
  device::Span<float> gradients;  ///< By sample.
  device::Span<LossSums> sums;    ///< By sample.

  WIRELOOM_HOST_DEVICE void operator()(device::Block& block) const {
    const DeviceSample sample = samples[block.index()];
    const device::Span<float> own = block.shared<float>(nn::kScorerWeights);
    block.each(nn::kScorerWeights, [&](int i) { own[i] = weights[i]; });
    const float* seen = features.at(sample.first_feature, nn::padded(sample.count) * nn::kFeatures);
    float* slopes = logits.at(sample.first_logit, sample.count);
    block.each(static_cast<int>(sample.count),
               [&](int i) { slopes[i] = nn::logit_of(own.data(), seen + nn::feature_at(i, 0)); });
    judge(block, sample, slopes);
    go_back(block, static_cast<int>(sample.count), own.data(), seen, slopes);
  }

 private:
  WIRELOOM_HOST_DEVICE void judge(device::Block& block, const DeviceSample& sample,
                                  float* values) const {
    const device::Span<float> scratch = block.shared<float>(kMaxThreads);
    const auto count = static_cast<int>(sample.count);
    const float most = block.reduce(
        count, scratch, -FLT_MAX, [&](int i) { return values[i]; },
        [](float a, float b) { return fmaxf(a, b); });
    const float log_sum =
        most + logf(block.sum(count, scratch, [&](int i) { return expf(values[i] - most); }));
    const float entropy = block.sum(
        count, scratch, [&](int i) { return expf(values[i] - log_sum) * (log_sum - values[i]); });
    LossSums terms;
    const float actor =
        actor_slope(values[sample.chosen] - log_sum, entropy, sample.target, loss, terms);
    block.each(count, [&](int i) {
      const float probability = expf(values[i] - log_sum);
      const float slope = logit_slope(actor, probability, values[i] - log_sum, entropy, loss);
      if (static_cast<std::uint32_t>(i) == sample.chosen) {
        values[i] = slope + actor;
        sums[block.index()] = terms;
      } else {
        values[i] = probability >= least_probability(sample.count, loss) ? slope : 0;
      }
    });
  }

  // A thread for each weight.
  WIRELOOM_HOST_DEVICE void go_back(device::Block& block, int count, const float* own,
                                    const float* seen, const float* slopes) const {
    const device::Span<float> hidden = block.shared<float>(kTile * nn::kHidden);
    float* gradient = gradients.at(block.index() * nn::kScorerWeights, nn::kScorerWeights);
    for (int first = 0; first < count; first += kTile) {
      const int size = count - first < kTile ? count - first : kTile;
      block.each(size * nn::kHidden, [&](int item) {
        const int i = first + item / nn::kHidden;
        if (slopes[i] == 0) return;
        hidden[item] = nn::hidden_sum(own, seen + nn::feature_at(i, 0), item % nn::kHidden);
      });
      block.each(nn::kScorerWeights, [&](int weight) {
        float sum = first == 0 ? 0 : gradient[weight];
        for (int i = first; i < first + size; ++i) {
          if (slopes[i] == 0) continue;
          sum += slopes[i] * nn::logit_slope_by(weight, own, seen + nn::feature_at(i, 0),
                                                hidden.at((i - first) * nn::kHidden, nn::kHidden));
        }
        gradient[weight] = sum;
      });
    }
  }
};

/// For each shard and weight, adds up the shard's samples in their order.
struct SumShards {
  device::Span<const float> gradients;
  device::Span<const std::uint32_t> first_sample;  ///< By shard, and one more.
  device::Span<float> totals;

  WIRELOOM_HOST_DEVICE void operator()(std::size_t index) const {
    const std::size_t shard = index / nn::kScorerWeights;
    float sum = 0;
    for (std::size_t i = first_sample[shard]; i < first_sample[shard + 1]; ++i) {
      sum += gradients[i * nn::kScorerWeights + index % nn::kScorerWeights];
    }
    totals[index] = sum;
  }
};

}  // namespace wireloom::rl
