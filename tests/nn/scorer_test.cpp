#include "wireloom/nn/scorer.h"

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cmath>
#include <numeric>

#include "wireloom/base/random.h"
#include "wireloom/nn/adam.h"

namespace wireloom::nn {
namespace {

std::vector<float> normals(std::size_t count, double deviation, std::uint64_t seed) {
  RandomStream random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(deviation * random.normal());
  return values;
}

double plain_logit(const std::vector<double>& w, const std::vector<float>& features,
                   int candidate) {
  double logit = 0;
  for (int unit = 0; unit < kHidden; ++unit) {
    double sum = w[kBiasAt + unit];
    for (int i = 0; i < kFeatures; ++i)
      sum += w[i * kHidden + unit] * features[feature_at(candidate, i)];
    logit += w[kOutputAt + unit] * std::max(sum, 0.0);
  }
  for (int i = 0; i < kFeatures; ++i)
    logit += w[kDirectAt + i] * features[feature_at(candidate, i)];
  return 4 * logit;
}

constexpr int kCount = 37;

struct Passes {
  std::vector<float> weights = normals(kScorerWeights, 0.3, 1);
  std::vector<float> features = normals(padded(kCount) * kFeatures, 1, 2);
  std::vector<float> slopes = normals(kCount, 1, 3);
  std::vector<std::uint32_t> chosen = {0, 5, 16, 17, 36};
  std::vector<float> logits = std::vector<float>(padded(kCount));
  std::vector<float> probabilities = logits;
  std::vector<float> gradient = std::vector<float>(kScorerWeights);
  Softmax sums{};

  Passes() {
    score(weights.data(), features.data(), kCount, logits.data());
    sums = softmax(logits.data(), kCount, probabilities.data());
    add_scorer_gradient(weights.data(), features.data(), chosen, slopes.data(), gradient.data());
  }
};

TEST_CASE("the scorer and its softmax equal a plain version") {
  const Passes passes;
  const std::vector<double> weights(passes.weights.begin(), passes.weights.end());
  double sum = 0;
  for (int i = 0; i < kCount; ++i) sum += std::exp(plain_logit(weights, passes.features, i));
  double entropy = 0;
  for (int i = 0; i < kCount; ++i) {
    const double logit = plain_logit(weights, passes.features, i);
    const double probability = std::exp(logit) / sum;
    entropy -= probability * std::log(probability);
    CHECK(passes.logits[i] == doctest::Approx(logit).epsilon(1e-5));
    CHECK(passes.logits[i] == logit_of(passes.weights.data(), &passes.features[feature_at(i, 0)]));
    CHECK(passes.probabilities[i] == doctest::Approx(probability).epsilon(1e-4).scale(1e-20));
  }
  CHECK(passes.sums.log_sum == doctest::Approx(std::log(sum)));
  CHECK(passes.sums.entropy == doctest::Approx(entropy));
}

TEST_CASE("the scorer's gradient equals finite differences") {
  const Passes passes;
  const auto loss = [&](int weight, double step) {
    std::vector<double> weights(passes.weights.begin(), passes.weights.end());
    weights[weight] += step;
    double sum = 0;
    for (const int i : passes.chosen)
      sum += passes.slopes[i] * plain_logit(weights, passes.features, i);
    return sum;
  };
  for (int weight = 0; weight < kScorerWeights; ++weight) {
    CAPTURE(weight);
    const double expected = (loss(weight, 1e-6) - loss(weight, -1e-6)) / 2e-6;
    CHECK(passes.gradient[weight] == doctest::Approx(expected).epsilon(1e-4));
  }
}

TEST_CASE("the scorer gives the same bits with every instruction set") {
  const Passes best;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Passes other;
    CHECK(other.probabilities == best.probabilities);
    CHECK(other.sums.entropy == best.sums.entropy);
    CHECK(other.gradient == best.gradient);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("Adam takes the steps worked out by hand") {
  Adam adam;
  std::vector<float> weights = {1, 1, 1};
  adam.step(weights, std::vector<float>{2, -0.5, 0}, 0.1, 1e-8);
  CHECK(weights[0] == doctest::Approx(0.9));
  CHECK(weights[1] == doctest::Approx(1.1));
  CHECK(weights[2] == 1);
  // The means are 0.08 / 0.19 and 0.004996 / 0.001999.
  adam.step(weights, std::vector<float>{-1, -0.5, 0}, 0.1, 1e-8);
  CHECK(weights[0] == doctest::Approx(0.9 - 0.1 * 0.421053 / std::sqrt(2.49925)));
  CHECK(weights[1] == doctest::Approx(1.2));
}

TEST_CASE("a gradient is clipped only when it is too long") {
  std::vector<float> gradient = {3, 4};
  CHECK(clip_norm(gradient, 0) == 5);
  CHECK(clip_norm(gradient, 6) == 5);
  CHECK(clip_norm(gradient, 2.5) == 5);
  CHECK(gradient == std::vector<float>{1.5, 2});
}

}  // namespace
}  // namespace wireloom::nn
