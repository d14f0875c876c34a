#include "wireloom/route/congestion.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace wireloom::route {
namespace {

// No capacity counts as half a track, so that one wire there shows as overflow.
float utilisation(float demand, float capacity) { return demand / std::max(capacity, 0.5F); }

}  // namespace

Totals Congestion::totals(bool vertical) const {
  Totals sum;
  for (std::size_t edge = Grid::edge(0, vertical); edge < demand.size(); edge += 2)
    sum.add_edge(capacity[edge], demand[edge]);
  return sum;
}

Totals Congestion::totals() const {
  Totals sum = totals(false);
  sum.add(totals(true));
  return sum;
}

double Congestion::fullest_mean(double share) const {
  std::vector<float> values;
  for (std::size_t edge = 0; edge < demand.size(); ++edge) {
    if (capacity[edge] > 0 || demand[edge] > 0)
      values.push_back(utilisation(demand[edge], capacity[edge]));
  }
  if (values.empty()) return 0;
  const auto count = std::clamp<std::size_t>(std::ceil(share * values.size()), 1, values.size());
  std::ranges::nth_element(values, values.begin() + count - 1, std::greater());
  return std::accumulate(values.begin(), values.begin() + count, 0.0) / count;
}

CongestionMap Congestion::map(int gcells) const {
  const Grid tiles{grid.die, grid.side * gcells, std::max(grid.columns / gcells, 1),
                   std::max(grid.rows / gcells, 1)};
  CongestionMap result{tiles, {}, {}};
  for (const bool vertical : {false, true}) {
    std::vector<float> wires(tiles.size());
    std::vector<float> room(tiles.size());
    const auto add = [&](int x, int y, std::uint32_t edge) {
      const int tile = std::min(y / gcells, tiles.rows - 1) * tiles.columns +
                       std::min(x / gcells, tiles.columns - 1);
      wires[tile] += demand[edge];
      room[tile] += capacity[edge];
    };
    const int up = vertical ? 1 : 0;
    for (int y = 0; y + up < grid.rows; ++y) {
      for (int x = 0; x + 1 - up < grid.columns; ++x) {
        const std::uint32_t edge = Grid::edge(y * grid.columns + x, vertical);
        add(x, y, edge);
        add(x + 1 - up, y + up, edge);
      }
    }
    std::ranges::transform(wires, room, wires.begin(), utilisation);
    (vertical ? result.vertical : result.horizontal) = std::move(wires);
  }
  return result;
}

}  // namespace wireloom::route
