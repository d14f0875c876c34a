#include "wireloom/route/edge_prices.h"

namespace wireloom::route {
namespace {

// These were tuned for the least work near the limit of routability. The first three count in
// edges of detour.
constexpr double kFirstPenalty = 6;    // For a wire too many; each round adds 1.
constexpr double kFurtherWire = 0.2;   // Of that, for each that is too many already.
constexpr double kLastTrack = 1;       // For taking it. It falls off with the tracks left.
constexpr int kFirstHistory = 16;      // What an edge that overflows gains in the first round,
constexpr int kHistoryByRound = 4;     // more in each later one,
constexpr int kHistoryByHalfWire = 4;  // and more the further it overflows.

}  // namespace

EdgePrices::EdgePrices(std::span<const std::int32_t> capacity, std::span<const float> demand)
    : spare_halves_(capacity.size()), history_(capacity.size()), price_(capacity.size()) {
  fill_table(0);
  for (std::uint32_t edge = 0; edge < capacity.size(); ++edge)
    add_halves(edge, static_cast<int>(2 * demand[edge]) - 2 * capacity[edge]);
}

void EdgePrices::fill_table(int round) {
  for (int halves = -kTableReach; halves <= kTableReach; ++halves) {
    const double left = halves / 2.0 - 1;  // Once the wire is there.
    const double too_many = std::clamp(-left, 0.0, 1.0) + kFurtherWire * std::max(-left - 1, 0.0);
    const double detour =
        kLastTrack / (1 + std::max(left, 0.0)) + (kFirstPenalty + round) * too_many;
    by_spare_[halves + kTableReach] = static_cast<int>(kLeast * (1 + detour));
  }
}

void EdgePrices::start_round(int round) {
  fill_table(round);
  for (std::uint32_t edge = 0; edge < price_.size(); ++edge) {
    if (overflows(edge)) {
      const int gain =
          kFirstHistory + kHistoryByRound * round - kHistoryByHalfWire * spare_halves_[edge];
      history_[edge] = std::min(history_[edge] + gain, kMost);
    }
    reprice(edge);
  }
}

std::int64_t EdgePrices::overflow() const {
  std::int64_t halves = 0;
  for (const std::int32_t spare : spare_halves_) halves -= std::min(spare, 0);
  return halves / 2;
}

}  // namespace wireloom::route
