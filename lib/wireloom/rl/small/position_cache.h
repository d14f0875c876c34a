#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "wireloom/rl/lattice.h"

namespace wireloom::rl {

/// A value for some positions of a lattice. Positions a whole side apart share an entry.
template <typename Value>
class PositionCache {
 public:
  struct Entry {
    std::uint32_t number = kEmpty;  ///< Of the position that `value` is for.
    Value value = {};
  };

  explicit PositionCache(int window)
      : side_(static_cast<int>(std::bit_ceil(std::min<unsigned>(window, kLargestSide)))),
        entries_(static_cast<std::size_t>(side_) * side_) {}

  Entry& at(int column, int row) {
    return entries_[(row & (side_ - 1)) * side_ + (column & (side_ - 1))];
  }

  void forget(const Window& window) {
    for (int j = 0; j < std::min(side_, window.rows.size()); ++j) {
      for (int i = 0; i < std::min(side_, window.columns.size()); ++i) {
        at(window.columns.first + i, window.rows.first + j).number = kEmpty;
      }
    }
  }

  void forget_all() { forget({{0, side_}, {0, side_}}); }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;
  static constexpr unsigned kLargestSide = 64;

  int side_;
  std::vector<Entry> entries_;
};

}  // namespace wireloom::rl
