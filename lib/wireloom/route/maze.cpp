#include "wireloom/route/maze.h"

#include <cstdlib>

namespace wireloom::route {
namespace {

constexpr std::uint32_t kNoEntry = UINT32_MAX;

constexpr std::uint32_t kBendPrice = EdgePrices::kLeast / 2;
// Of each step that remains. Where the maze is needed, few edges are at the least price.
constexpr std::uint32_t kGuessPrice = EdgePrices::kLeast + 3;

}  // namespace

Maze::Maze(const Grid& grid, const EdgePrices& prices, GcellNotes& notes)
    : grid_(grid), prices_(prices), notes_(notes) {}

// A gcell's note holds its cost, and in the two lowest bits the way by which it was reached.
[[gnu::flatten]] std::span<const Way> Maze::find_path(Gcell start, Gcell goal, std::uint32_t part,
                                                      GcellBox window) {
  const auto guess = [&](Gcell cell) {
    return kGuessPrice * (std::abs(cell.x - goal.x) + std::abs(cell.y - goal.y));
  };
  std::uint32_t* const reached = notes_.reached.data();
  std::uint32_t now = guess(start);
  const auto offer = [&](Gcell cell, std::uint32_t index, std::uint32_t note) {
    if (note >> 2U >= reached[index] >> 2U) return;
    reached[index] = note;
    // It can fall, since the guess is no lower bound.
    const std::uint32_t total = (note >> 2U) + guess(cell);
    now = std::min(now, total);
    if (total >= buckets_.size()) buckets_.resize(2 * total + 1, kNoEntry);
    std::uint32_t& bucket = buckets_[total];
    entries_.push_back({cell, note, bucket});
    bucket = entries_.size() - 1;
  };
  entries_.clear();
  offer(start, grid_.index(start), 0);
  const std::uint32_t columns = grid_.columns;
  for (;;) {
    while (buckets_[now] == kNoEntry) ++now;
    const Entry entry = entries_[buckets_[now]];
    buckets_[now] = entry.next;
    const Gcell cell = entry.cell;
    const std::uint32_t index = grid_.index(cell);
    if (entry.reached != reached[index]) continue;
    if (notes_.part[index] < part) {
      trace_back(start, cell);
      break;
    }
    const unsigned links = notes_.links[index];
    const auto step = [&](Way way, std::uint32_t to, std::uint32_t edge) {
      const bool bends = links == 0 && way != (entry.reached & 3U);
      const std::uint32_t price =
          (links >> way & 1U) != 0 ? 0 : prices_.price(edge) + (bends ? kBendPrice : 0);
      offer(neighbour(cell, way), to, ((entry.reached >> 2U) + price) << 2U | way);
    };
    if (cell.x < window.high.x) step(0, index + 1, Grid::edge(index, false));
    if (cell.y < window.high.y) step(1, index + columns, Grid::edge(index, true));
    if (cell.x > window.low.x) step(2, index - 1, Grid::edge(index - 1, false));
    if (cell.y > window.low.y) step(3, index - columns, Grid::edge(index - columns, true));
    reached[index] &= 3U;  // Settled: no offer is cheaper than 0.
  }
  for (const Entry& entry : entries_) {
    reached[grid_.index(entry.cell)] = GcellNotes::kUnset;
    buckets_[(entry.reached >> 2U) + guess(entry.cell)] = kNoEntry;
  }
  work_ += entries_.size();
  return path_;
}

void Maze::trace_back(Gcell start, Gcell end) {
  path_.clear();
  for (Gcell cell = end; cell != start; cell = neighbour(cell, opposite(path_.back())))
    path_.push_back(notes_.reached[grid_.index(cell)] & 3U);
  std::ranges::reverse(path_);
}

}  // namespace wireloom::route
