#pragma once

#include <cstdint>

namespace wireloom::tabular {

enum class Algorithm : std::uint8_t { kQLearning, kSarsa, kCertaintyEquivalence, kSafe };
enum class Sampling : std::uint8_t { kSequential, kStrided, kRandom };
enum class Number : std::uint8_t { kFp32, kInt32 };

enum class Merge : std::uint8_t {
  kVisits,  ///< Each core's entry weighs as much as the core has rows of that pair.
  kMean,    ///< SwiftRL's plain mean over all cores.
};

/// Whether it passes over the rows again and again. The others solve the logged model.
constexpr bool makes_passes(Algorithm algorithm) { return algorithm <= Algorithm::kSarsa; }

/// Everything that decides a learned table. An episode is one pass of a core over its chunk.
struct Options {
  Algorithm algorithm = Algorithm::kQLearning;
  Sampling sampling = Sampling::kSequential;
  Number number = Number::kFp32;
  Merge merge = Merge::kVisits;
  double alpha = 0.1;
  double gamma = 0.95;
  double epsilon = 0.1;
  std::uint32_t stride = 4;
  std::int32_t scale = 10000;
  std::uint32_t seed = 42;
  std::uint32_t cores = 0;  ///< 0 suits the log's size, here and below.
  std::uint32_t episodes = 0;
  std::uint32_t tau = 1;  ///< Episodes between merges.
};

}  // namespace wireloom::tabular
