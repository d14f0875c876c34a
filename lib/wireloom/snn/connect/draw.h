#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "wireloom/snn/network/network.h"

namespace wireloom::snn {

/// The key of the random stream that belongs to a named thing, such as a projection.
std::uint64_t stream_key(std::uint64_t seed, std::string_view purpose, std::string_view name);

/// Turns 32 random bits into a Value by inverting its distribution. That is the same as drawing
/// again outside the bounds, but takes one word however tight they are.
class Sampler {
 public:
  /// Not for a list. `dt_ms` is for Value::Kind::kUniformSteps.
  explicit Sampler(const Value& value, double dt_ms = 1);

  /// Never falls as `word` grows.
  double operator()(std::uint32_t word) const;
  void operator()(const std::uint32_t* words, std::size_t count, double* values) const;

  [[nodiscard]] double lowest() const { return (*this)(0); }
  [[nodiscard]] double highest() const { return (*this)(0xFFFFFFFF); }

 private:
  Value value_;
  double dt_ms_;
  double low_ = 0;  // A word stands for low_ + (word + 0.5) * step_.
  double step_ = 0;
};

/// A parameter's values for some `members` of a population: as given, or `fallback`.
std::vector<double> parameter_values(const Population& population, std::string_view name,
                                     double fallback, std::uint64_t seed,
                                     std::span<const std::uint32_t> members);

/// Of `trials`, how many succeed. `key` names the draw.
std::uint64_t draw_binomial(std::uint64_t key, std::uint64_t trials, double probability);

}  // namespace wireloom::snn
