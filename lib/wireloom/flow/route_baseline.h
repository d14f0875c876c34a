#pragma once

#include <string>

#include "wireloom/cost/baseline.h"

namespace wireloom::flow {

/// The figures of an earlier run of chip-route, as a gate for new ones.
class RouteBaseline {
 public:
  explicit RouteBaseline(InputFile file);

  /// `figures` are those of route::route_figures(). It fails if the overflow rises, if the
  /// wirelength rises by more than the tolerance, or if the two runs cannot be compared.
  [[nodiscard]] cost::Comparison compare(const Json& figures, cost::Tolerance tolerance) const;

 private:
  Json before_;
};

}  // namespace wireloom::flow
