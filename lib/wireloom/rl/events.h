#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wireloom/rl/log_file.h"

namespace wireloom::rl {

struct Scalar {
  std::string tag;
  double value;
};

struct GreyImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;  ///< From the top row down.
};

/// One record of a TensorBoard event file.
std::string scalar_record(double wall_time_s, std::uint64_t step, std::span<const Scalar> scalars);

/// A new TensorBoard event file in `folder`, which it makes if need be.
class EventFile {
 public:
  /// It voids what earlier files there hold from `first_step` on.
  EventFile(const std::string& folder, std::uint64_t first_step);

  void add(std::uint64_t step, std::span<const Scalar> scalars);
  void add(std::uint64_t step, const std::string& tag, const GreyImage& image);

 private:
  LogFile file_;
};

}  // namespace wireloom::rl
