#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/plot.h"
#include "wireloom/snn/report/census.h"

namespace wireloom::snn::report {

/// A raster above the populations' rates. However many spikes come, it stays small: the raster
/// keeps every 2nd, 4th, ... neuron, and the rates' bins widen.
class Picture {
 public:
  /// Borrows `census`.
  Picture(const Census& census, double start_ms, double bin_ms);

  /// In order of time.
  void add(const TimedSpike& spike, const Census::Range& range);

  [[nodiscard]] std::string svg(double end_ms);

 private:
  struct Dot {
    double time_ms;
    std::uint32_t row;
    std::uint32_t population;
  };

  void make_room_until(double time_ms);
  [[nodiscard]] plot::Panel raster() const;
  [[nodiscard]] plot::Panel rates(double end_ms) const;

  const Census& census_;
  double start_ms_;
  double bin_ms_;
  std::vector<Dot> dots_;
  std::uint32_t stride_ = 1;
  std::optional<double> full_at_ms_;
  std::vector<std::vector<double>> counts_;  // For each line, by bin.
};

}  // namespace wireloom::snn::report
