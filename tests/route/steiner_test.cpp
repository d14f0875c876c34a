#include "wireloom/route/steiner.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "wireloom/base/random.h"
#include "wireloom/route/spanning_tree.h"

namespace wireloom::route {
namespace {

using chip::Length;
using chip::Xy;

std::vector<Xy> random_pins(std::uint32_t count, std::uint32_t range, std::uint64_t seed) {
  RandomStream random(seed, {count, range});
  std::vector<Xy> pins(count);
  for (Xy& pin : pins) pin = {random.below(range), random.below(range)};
  return pins;
}

// The length of the Prim-Dijkstra spanning tree from pin 0, by its definition.
Length plain_spanning_length(const std::vector<Xy>& pins, double alpha) {
  std::vector<double> cost(pins.size(), 1e30);
  std::vector<Length> path(pins.size());
  std::vector<std::size_t> from(pins.size());
  std::vector<bool> joined(pins.size());
  Length length = 0;
  for (std::size_t last = 0, count = 1; count < pins.size(); ++count) {
    joined[last] = true;
    std::size_t next = last;
    for (std::size_t pin = 0; pin < pins.size(); ++pin) {
      if (joined[pin]) continue;
      const double offer = alpha * path[last] + distance(pins[last], pins[pin]);
      if (offer < cost[pin]) from[pin] = last;
      cost[pin] = std::min(cost[pin], offer);
      if (next == last || cost[pin] < cost[next]) next = pin;
    }
    path[next] = path[from[next]] + distance(pins[next], pins[from[next]]);
    length += distance(pins[next], pins[from[next]]);
    last = next;
  }
  return length;
}

TEST_CASE("small Steiner trees have the lengths worked out on paper") {
  struct Case {
    std::vector<Xy> pins;
    Length length;
    std::size_t nodes;
  };
  const std::vector<Case> cases = {
      {{}, 0, 0},
      {{{3, 4}}, 0, 1},
      {{{0, 0}, {3, -4}}, 7, 2},
      {{{0, 0}, {10, 2}, {4, 8}}, 18, 4},
      {{{0, 0}, {10, 8}, {4, 2}}, 18, 3},
      {{{0, 5}, {10, 5}, {5, 0}, {5, 10}}, 20, 5},
      {{{1, 1}, {1, 1}, {1, 1}, {1, 1}, {2, 1}}, 1, 5},
  };
  SteinerBuilder builder;
  for (const Case& c : cases) {
    CAPTURE(c.pins.size());
    const SteinerTree& tree = builder.build(c.pins, 0);
    CHECK(tree.length() == c.length);
    CHECK(tree.nodes.size() == c.nodes);
  }
}

TEST_CASE("a Steiner tree holds every pin, lists parents first, and beats the spanning tree") {
  SteinerBuilder builder;
  for (const std::uint32_t count : {2, 3, 4, 5, 9, 30, 101, 512, 513, 2000}) {
    for (const std::uint32_t range : {1, 3, 40, 1'000'000}) {
      for (std::uint64_t seed = 0; seed < (count < 100 ? 20 : 1); ++seed) {
        CAPTURE(count);
        CAPTURE(range);
        const std::vector<Xy> pins = random_pins(count, range, seed);
        const std::uint32_t driver = seed % count;
        const SteinerTree& tree = builder.build(pins, driver);
        REQUIRE(std::equal(pins.begin(), pins.end(), tree.nodes.begin()));
        REQUIRE(tree.order.size() == tree.nodes.size());
        CHECK(tree.order[0] == driver);
        std::vector<bool> seen(tree.nodes.size());
        for (const std::uint32_t node : tree.order) {
          REQUIRE_FALSE(seen[node]);
          seen[node] = true;
          REQUIRE(seen[tree.parent[node]]);
          REQUIRE((tree.parent[node] == node) == (node == driver));
        }
        if (driver == 0 && range > 40) CHECK(tree.length() <= plain_spanning_length(pins, 0.3));
      }
    }
  }
}

TEST_CASE("the spanning tree of a large net is that of the definition, or within a percent") {
  SpanningTreeBuilder builder;
  for (const std::uint32_t count : {200, 3000}) {
    for (const std::uint32_t range : {50, 1'000'000}) {
      const std::vector<Xy> pins = random_pins(count, range, 1);
      std::vector<std::uint32_t> parent(count);
      const auto length = [&](float alpha) {
        builder.build(pins, 0, alpha, parent);
        return SteinerTree{pins, parent, {}}.length();
      };
      CHECK(length(0) == plain_spanning_length(pins, 0));
      if (range == 50) continue;  // Ties decide there.
      CHECK(length(0.3F) == doctest::Approx(plain_spanning_length(pins, 0.3)).epsilon(0.01));
    }
  }
}

}  // namespace
}  // namespace wireloom::route
