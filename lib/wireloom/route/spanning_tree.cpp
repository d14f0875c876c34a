#include "wireloom/route/spanning_tree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "wireloom/route/steiner.h"

namespace wireloom::route {
namespace {

// Up to here, looking at every pair of pins is faster than finding neighbours.
constexpr std::size_t kMostScannedPins = 512;

void grow_on_all_pairs(std::span<const chip::Xy> pins, std::uint32_t driver, float alpha,
                       std::span<std::uint32_t> parent) {
  // The pins that have not joined, with their best offers, as arrays for vector instructions.
  // Positions count from the driver, so that single precision is enough.
  std::array<float, kMostScannedPins> x;
  std::array<float, kMostScannedPins> y;
  std::array<std::int32_t, kMostScannedPins> cost;  // The bits of a float, which sort alike.
  std::array<std::uint32_t, kMostScannedPins> from;
  std::array<std::uint32_t, kMostScannedPins> pin;
  std::array<float, kMostScannedPins> path;  // By pin.
  std::uint32_t waiting = 0;
  for (std::uint32_t index = 0; index < pins.size(); ++index) {
    if (index == driver) continue;
    x[waiting] = pins[index].x - pins[driver].x;
    y[waiting] = pins[index].y - pins[driver].y;
    cost[waiting] = INT32_MAX;
    from[waiting] = driver;
    pin[waiting++] = index;
  }
  path[driver] = 0;
  float last_x = 0;
  float last_y = 0;
  for (std::uint32_t last = driver; waiting > 0;) {
    const float base = alpha * path[last];
    std::int32_t least = INT32_MAX;
    for (std::uint32_t i = 0; i < waiting; ++i) {
      const auto offer =
          std::bit_cast<std::int32_t>(base + (std::abs(x[i] - last_x) + std::abs(y[i] - last_y)));
      from[i] = offer <= cost[i] ? last : from[i];  // So pins that coincide form a chain.
      cost[i] = std::min(offer, cost[i]);
      least = std::min(least, cost[i]);
    }
    const std::size_t next = std::find(cost.begin(), cost.begin() + waiting, least) - cost.begin();
    last = pin[next];
    parent[last] = from[next];
    path[last] = path[from[next]] + distance(pins[last], pins[from[next]]);
    --waiting;
    last_x = std::exchange(x[next], x[waiting]);
    last_y = std::exchange(y[next], y[waiting]);
    cost[next] = cost[waiting];
    from[next] = from[waiting];
    pin[next] = pin[waiting];
  }
}

}  // namespace

void SpanningTreeBuilder::build(std::span<const chip::Xy> pins, std::uint32_t driver, float alpha,
                                std::span<std::uint32_t> parent) {
  parent[driver] = driver;
  if (pins.size() <= kMostScannedPins) {
    grow_on_all_pairs(pins, driver, alpha, parent);
  } else {
    grow_on_neighbours(pins, driver, alpha, parent);
  }
}

// Ties fall as if each pin were moved right by a tiny multiple of its number, and up by a far
// tinier one. No two then coincide or line up.
void SpanningTreeBuilder::rank_pins(std::span<const chip::Xy> pins) {
  const std::uint32_t count = pins.size();
  keys_.resize(count);
  for (int axis = 0; axis < 4; ++axis) {
    const std::uint32_t flip = axis == 3 ? UINT32_MAX : 0;
    for (std::uint32_t pin = 0; pin < count; ++pin) {
      const auto [x, y] = pins[pin];
      keys_[pin] = {std::array{x, y, y + x, y - x}[axis], pin ^ flip};
    }
    std::ranges::sort(keys_);
    Ranking& ranking = rankings_[axis];
    ranking.pin.resize(count);
    ranking.rank.resize(count);
    for (std::uint32_t rank = 0; rank < count; ++rank) {
      ranking.pin[rank] = keys_[rank].second ^ flip;
      ranking.rank[ranking.pin[rank]] = rank;
    }
  }
}

// With u and v the two coordinates, each perhaps negated, the octant of a pin holds those with a
// larger u and a larger v - u, and the nearest has the least v + u (Guibas and Stolfi, 1983).
void SpanningTreeBuilder::sweep_octant(int octant) {
  const bool negate_x = (octant & 1) != 0;
  const bool negate_y = (octant & 2) != 0;
  const bool u_is_y = (octant & 4) != 0;
  const Ranking& u = rankings_[u_is_y ? 1 : 0];
  const Ranking& sum = rankings_[negate_x == negate_y ? 2 : 3];
  const Ranking& difference = rankings_[negate_x == negate_y ? 3 : 2];
  const std::uint32_t count = u.pin.size();
  const auto directed = [&](std::uint32_t rank, bool reverse) {
    return reverse ? count - 1 - rank : rank;
  };
  fenwick_.assign(count + 1, count);
  for (std::uint32_t step = 0; step < count; ++step) {
    const std::uint32_t pin = u.pin[directed(step, !(u_is_y ? negate_y : negate_x))];
    const std::uint32_t slot = 1 + directed(difference.rank[pin], negate_y == u_is_y);
    std::uint32_t nearest = count;
    for (std::uint32_t i = slot; i > 0; i &= i - 1) nearest = std::min(nearest, fenwick_[i]);
    if (nearest < count) pairs_.emplace_back(pin, sum.pin[directed(nearest, negate_y)]);
    const std::uint32_t own = directed(sum.rank[pin], negate_y);
    for (std::uint32_t i = slot; i <= count && own < fenwick_[i]; i += i & -i) fenwick_[i] = own;
  }
}

// The nearest pin in each octant. These pairs hold the shortest spanning tree.
void SpanningTreeBuilder::find_neighbours(std::span<const chip::Xy> pins) {
  rank_pins(pins);
  pairs_.clear();
  for (int octant = 0; octant < 8; ++octant) sweep_octant(octant);
  start_.assign(pins.size() + 1, 0);
  for (const auto& [a, b] : pairs_) {
    ++start_[a];
    ++start_[b];
  }
  std::partial_sum(start_.begin(), start_.end(), start_.begin());
  neighbours_.resize(start_.back());
  for (const auto& [a, b] : pairs_) {
    neighbours_[--start_[a]] = b;
    neighbours_[--start_[b]] = a;
  }
}

void SpanningTreeBuilder::grow_on_neighbours(std::span<const chip::Xy> pins, std::uint32_t driver,
                                             float alpha, std::span<std::uint32_t> parent) {
  constexpr float kJoined = -1;
  find_neighbours(pins);
  cost_.assign(pins.size(), std::numeric_limits<float>::infinity());
  path_.assign(pins.size(), 0);
  offers_.assign(1, driver);
  while (!offers_.empty()) {
    std::ranges::pop_heap(offers_, std::greater());
    const auto pin = static_cast<std::uint32_t>(offers_.back());
    offers_.pop_back();
    if (std::exchange(cost_[pin], kJoined) == kJoined) continue;
    path_[pin] = path_[parent[pin]] + distance(pins[pin], pins[parent[pin]]);
    for (std::uint32_t i = start_[pin]; i < start_[pin + 1]; ++i) {
      const std::uint32_t other = neighbours_[i];
      const float cost = alpha * path_[pin] + distance(pins[pin], pins[other]);
      if (cost > cost_[other]) continue;
      parent[other] = pin;
      if (std::exchange(cost_[other], cost) == cost) continue;
      offers_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32U | other);
      std::ranges::push_heap(offers_, std::greater());
    }
  }
}

}  // namespace wireloom::route
