#include "wireloom/place/macros/chip/assignment.h"

#include <cmath>
#include <cstdint>
#include <utility>

namespace wireloom::place {

std::vector<std::size_t> assign_columns(
    std::size_t rows, std::size_t columns,
    const std::function<double(std::size_t, std::size_t)>& cost) {
  constexpr std::size_t kFree = SIZE_MAX;
  std::vector<double> costs(rows * columns);
  for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = cost(i / columns, i % columns);
  std::vector<std::size_t> column_of(rows, kFree);
  std::vector<std::size_t> row_of(columns, kFree);
  std::vector<double> price(columns);
  for (std::size_t first = 0; first < rows; ++first) {
    std::vector<double> distance(columns, INFINITY);
    std::vector<std::size_t> reached_from(columns);
    std::vector<bool> settled(columns);
    std::size_t nearest = kFree;
    double so_far = 0;  // Of the path to `row`, less what that pays now.
    for (std::size_t row = first; row != kFree; row = row_of[nearest]) {
      if (nearest != kFree)
        so_far = distance[nearest] - costs[row * columns + nearest] - price[nearest];
      nearest = kFree;
      for (std::size_t column = 0; column < columns; ++column) {
        if (settled[column]) continue;
        if (const double via = so_far + costs[row * columns + column] + price[column];
            via < distance[column]) {
          distance[column] = via;
          reached_from[column] = row;
        }
        if (nearest == kFree || distance[column] < distance[nearest]) nearest = column;
      }
      settled[nearest] = true;
    }
    for (std::size_t column = 0; column < columns; ++column) {
      if (settled[column]) price[column] += distance[nearest] - distance[column];
    }
    while (nearest != kFree) {
      const std::size_t row = row_of[nearest] = reached_from[nearest];
      nearest = std::exchange(column_of[row], nearest);
    }
  }
  return column_of;
}

}  // namespace wireloom::place
