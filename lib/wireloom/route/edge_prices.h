#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace wireloom::route {

/// The room on each edge, and the price of crossing it, which rises as nets compete for it
/// (McMurchie and Ebeling, 1995). Threads may change different edges at once.
class EdgePrices {
 public:
  static constexpr int kLeast = 8;  ///< Of an edge with plenty of room.
  static constexpr int kMost = 1000;

  /// `demand` may hold halves of wires.
  EdgePrices(std::span<const std::int32_t> capacity, std::span<const float> demand);

  [[nodiscard]] int price(std::uint32_t edge) const { return price_[edge]; }
  [[nodiscard]] bool overflows(std::uint32_t edge) const { return spare_halves_[edge] < 0; }
  [[nodiscard]] double spare(std::uint32_t edge) const { return spare_halves_[edge] / 2.0; }

  void add_halves(std::uint32_t edge, int halves) {
    spare_halves_[edge] -= halves;
    reprice(edge);
  }

  /// Makes overflow dearer, and most of all where it is now.
  void start_round(int round);

  /// In wires, once no halves are left.
  [[nodiscard]] std::int64_t overflow() const;

 private:
  static constexpr int kTableReach = 64;

  void fill_table(int round);
  void reprice(std::uint32_t edge) {
    const int spare = std::clamp(spare_halves_[edge], -kTableReach, kTableReach);
    price_[edge] = std::min(by_spare_[spare + kTableReach] + history_[edge], kMost);
  }

  std::vector<std::int32_t> spare_halves_;
  std::vector<std::uint16_t> history_;
  std::vector<std::uint16_t> price_;
  std::array<int, 2 * kTableReach + 1> by_spare_ = {};
};

}  // namespace wireloom::route
