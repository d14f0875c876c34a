#pragma once

#include "wireloom/cost/baseline.h"

namespace wireloom::flow {

/// The figures of an earlier run of chip-time, as a gate for new ones.
class TimingBaseline {
 public:
  explicit TimingBaseline(InputFile file);

  /// `figures` are those of timing::timing_figures(). It fails if the worst or the total negative
  /// slack grows by more than the tolerance, if more endpoints are unconstrained, or if the two
  /// runs cannot be compared.
  [[nodiscard]] cost::Comparison compare(const Json& figures, cost::Tolerance tolerance) const;

 private:
  Json before_;
};

}  // namespace wireloom::flow
