#include "wireloom/route/estimates.h"

#include <array>
#include <numeric>

#include "wireloom/base/threads.h"

namespace wireloom::route {
namespace {

// Whole numbers, so that what is added at one corner cancels exactly at the others.
constexpr double kRudyUnit = 0x1p-24;

// `add(vertical, steps)` marks where each direction's demand changes, and `sum(vertical, steps)`
// turns that into the demand by gcell.
template <typename Count, typename Add, typename Sum>
std::vector<float> demand_from_steps(const Grid& grid, double unit, int threads, const Add& add,
                                     const Sum& sum) {
  std::array<std::vector<Count>, 2> counts;
  parallel_for(2, threads, [&](std::size_t direction, int) {
    counts[direction].resize(grid.size());
    add(direction == 1, counts[direction]);
    sum(direction == 1, counts[direction]);
  });
  std::vector<float> demand(grid.edge_count());
  for (std::uint32_t cell = 0; cell < grid.size(); ++cell) {
    demand[Grid::edge(cell, false)] = counts[0][cell] * unit;
    demand[Grid::edge(cell, true)] = counts[1][cell] * unit;
  }
  return demand;
}

template <typename Count>
void sum_along(const Grid& grid, bool vertical, std::vector<Count>& steps) {
  if (vertical) {
    for (std::size_t cell = grid.columns; cell < steps.size(); ++cell)
      steps[cell] += steps[cell - grid.columns];
    return;
  }
  for (auto row = steps.begin(); row != steps.end(); row += grid.columns)
    std::partial_sum(row, row + grid.columns, row);
}

}  // namespace

std::vector<float> rudy_demand(const Grid& grid, const NetBoxes& boxes, int threads) {
  const auto add = [&](bool vertical, std::vector<std::int64_t>& steps) {
    const auto mark = [&](int x, int y, std::int64_t amount) {
      if (x < grid.columns && y < grid.rows) steps[y * grid.columns + x] += amount;
    };
    for (const auto& [box, stretch] : boxes.by_net) {
      if ((vertical ? box.height() : box.width()) == 0) continue;
      const int lanes = 1 + (vertical ? box.width() : box.height());
      const auto amount = static_cast<std::int64_t>(stretch / (lanes * kRudyUnit));
      const int end_x = box.high.x + (vertical ? 1 : 0);
      const int end_y = box.high.y + (vertical ? 0 : 1);
      mark(box.low.x, box.low.y, amount);
      mark(end_x, box.low.y, -amount);
      mark(box.low.x, end_y, -amount);
      mark(end_x, end_y, amount);
    }
  };
  const auto sum = [&](bool, std::vector<std::int64_t>& steps) {
    sum_along(grid, false, steps);
    sum_along(grid, true, steps);
  };
  return demand_from_steps<std::int64_t>(grid, kRudyUnit, threads, add, sum);
}

std::vector<float> l_shape_demand(const Grid& grid, const NetTrees& trees, int threads) {
  const auto add = [&](bool vertical, std::vector<std::int32_t>& steps) {
    const int sign = vertical ? -1 : 1;
    for (const std::vector<Branch>& piece : trees.pieces) {
      for (const Branch& branch : piece) {
        const auto [low, high] = GcellBox::around(branch.from, branch.to);
        ++steps[grid.index(low)];
        steps[grid.index({low.x, high.y})] += sign;
        steps[grid.index({high.x, low.y})] -= sign;
        --steps[grid.index(high)];
      }
    }
  };
  const auto sum = [&](bool vertical, std::vector<std::int32_t>& steps) {
    sum_along(grid, vertical, steps);
  };
  return demand_from_steps<std::int32_t>(grid, 0.5, threads, add, sum);
}

}  // namespace wireloom::route
