#include "wireloom/route/edge_prices.h"

#include <cmath>

#include "wireloom/route/tune.h"

namespace wireloom::route {

EdgePrices::EdgePrices(std::span<const std::int32_t> capacity, std::span<const float> demand)
    : spare_halves_(capacity.size()), history_(capacity.size()), price_(capacity.size()) {
  fill_table(0);
  for (std::uint32_t edge = 0; edge < capacity.size(); ++edge)
    add_halves(edge, static_cast<int>(2 * demand[edge]) - 2 * capacity[edge]);
}

void EdgePrices::fill_table(int round) {
  const double penalty = kLeast * (TUNE("P0", 3) + TUNE("P1", 1) * round);
  for (int halves = -kTableReach; halves <= kTableReach; ++halves) {
    const double left = halves / 2.0 - 1;  // Once the wire is there.
    const double soft = TUNE("SOFT", 1) * kLeast / (1 + TUNE("SOFTK", 1) * std::max(left, 0.0));
    const double hard =
        left < 0 ? penalty * (std::min(-left, 1.0) + TUNE("SLOPE", 0.2) * std::max(-left - 1, 0.0))
                 : 0;
    by_spare_[halves + kTableReach] = kLeast + static_cast<int>(soft + hard);
  }
}

void EdgePrices::start_round(int round) {
  fill_table(round);
  const int h0 = TUNE("H0", 4), h1 = TUNE("H1", 1);
  for (std::uint32_t edge = 0; edge < price_.size(); ++edge) {
    if (overflows(edge) && round > 1)
      history_[edge] = std::min(history_[edge] + h0 - h1 * spare_halves_[edge] / 2, kMost);
    reprice(edge);
  }
}

std::int64_t EdgePrices::overflow() const {
  std::int64_t halves = 0;
  for (const std::int32_t spare : spare_halves_) halves -= std::min(spare, 0);
  return halves / 2;
}

}  // namespace wireloom::route
