#include "wireloom/chip/geometry.h"

#include <fmt/format.h>

#include <map>

namespace wireloom::chip {
namespace {

// Gathers horizontal slabs from the bottom up, and joins a piece to the one of its width below it.
class SlabJoiner {
 public:
  void add(const Rect& piece) {
    if (piece.empty()) return;
    std::size_t& last = last_.try_emplace({piece.x0, piece.x1}, rects_.size()).first->second;
    if (last == rects_.size() || rects_[last].y1 != piece.y0) {
      last = rects_.size();
      rects_.push_back(piece);
    }
    rects_[last].y1 = piece.y1;
  }

  std::vector<Rect> take() { return std::move(rects_); }

 private:
  std::vector<Rect> rects_;
  std::map<std::pair<Length, Length>, std::size_t> last_;
};

void sort_distinct(std::vector<Length>& levels) {
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
}

}  // namespace

Rect bounding_rect(std::span<const Xy> points) {
  std::optional<Rect> bounds;
  for (const Xy point : points) extend(bounds, Rect::at(point));
  return bounds.value_or(Rect{});
}

Rect bounding_rect(std::span<const Rect> rects) {
  std::optional<Rect> bounds;
  for (const Rect& rect : rects) extend(bounds, rect);
  return bounds.value_or(Rect{});
}

std::vector<Rect> polygon_rects(std::span<const Xy> vertices) {
  if (vertices.size() == 2) return {bounding_rect(vertices)};
  std::vector<Length> levels;
  for (const Xy vertex : vertices) levels.push_back(vertex.y);
  sort_distinct(levels);
  SlabJoiner slabs;
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const Length low = levels[level - 1];
    const Length high = levels[level];
    std::vector<Length> cuts;
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      const Xy a = vertices[i];
      const Xy b = vertices[(i + 1) % vertices.size()];
      if (std::min(a.y, b.y) > low || std::max(a.y, b.y) < high) continue;
      const double share = to_um(low + (high - low) / 2 - a.y) / to_um(b.y - a.y);
      cuts.push_back(a.x + from_um(to_um(b.x - a.x) * share));
    }
    std::ranges::sort(cuts);
    for (std::size_t i = 0; i + 1 < cuts.size(); i += 2)
      slabs.add({cuts[i], low, cuts[i + 1], high});
  }
  return slabs.take();
}

std::vector<Rect> complement(const Rect& frame, std::span<const Rect> rects) {
  std::vector<Rect> waiting;
  std::vector<Length> levels = {frame.y0, frame.y1};
  for (const Rect& rect : rects) {
    if (!overlap(rect, frame)) continue;
    waiting.push_back(intersection(rect, frame));
    levels.insert(levels.end(), {waiting.back().y0, waiting.back().y1});
  }
  sort_distinct(levels);
  std::ranges::sort(waiting, {}, [](const Rect& rect) { return std::pair(rect.y0, rect.x0); });
  SlabJoiner slabs;
  std::vector<Rect> open;  // From left to right.
  auto next = waiting.begin();
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const Length low = levels[level - 1];
    std::erase_if(open, [&](const Rect& rect) { return rect.y1 <= low; });
    const auto old = std::ssize(open);
    for (; next != waiting.end() && next->y0 == low; ++next) open.push_back(*next);
    std::ranges::inplace_merge(open, open.begin() + old, {}, &Rect::x0);
    Length x = frame.x0;
    for (const Rect& rect : open) {
      slabs.add({x, low, rect.x0, levels[level]});
      x = std::max(x, rect.x1);
    }
    slabs.add({x, low, frame.x1, levels[level]});
  }
  return slabs.take();
}

std::vector<Rect> disjoint_union(std::span<const Rect> rects) {
  const Rect frame = bounding_rect(rects);
  return complement(frame, complement(frame, rects));
}

bool covers(std::span<const Rect> rects, const Rect& rect) {
  const auto holds = [&](const Rect& one) { return contains(one, rect); };
  return std::ranges::any_of(rects, holds) || (!rect.empty() && complement(rect, rects).empty());
}

std::string describe(const Rect& rect) {
  const Box um = to_um(rect);
  return fmt::format("({} {}) ({} {})", um.x0, um.y0, um.x1, um.y1);
}

}  // namespace wireloom::chip
