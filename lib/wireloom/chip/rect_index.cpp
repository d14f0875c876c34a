#include "wireloom/chip/rect_index.h"

#include <numeric>

namespace wireloom::chip {

RectIndex::RectIndex(std::vector<Rect> rects) : rects_(std::move(rects)) {
  std::optional<Rect> bounds;
  double count = 0;
  Point sum_um;
  double area_um2 = 0;
  for (const Rect& rect : rects_) {
    if (rect.empty()) continue;
    extend(bounds, rect);
    ++count;
    sum_um = sum_um + to_um(rect.size());
    area_um2 += rect.area_um2();
  }
  if (!bounds) return;
  bounds_ = *bounds;
  // No bin is smaller than the mean rectangle, in width, height or area, so each lies in a few.
  const Size frame = size_um(bounds_.size());
  const double side_um = std::sqrt(std::max(frame.area(), area_um2) / count);
  const auto bins = [&](double length_um, double mean_um) {
    return static_cast<Length>(std::clamp(length_um / std::max(side_um, mean_um), 1.0, count));
  };
  bins_ = {bins(frame.width, sum_um.x / count), bins(frame.height, sum_um.y / count)};
  bin_ = {ceil_div(bounds_.size().x, bins_.x), ceil_div(bounds_.size().y, bins_.y)};

  const auto for_each_entry = [&](const auto& visit) {
    for (auto id = static_cast<std::uint32_t>(rects_.size()); id-- > 0;) {
      if (rects_[id].empty()) continue;
      const Rect range = bins_of(rects_[id]);
      for (Length row = range.y0; row <= range.y1; ++row) {
        for (Length column = range.x0; column <= range.x1; ++column)
          visit(row * bins_.x + column, id);
      }
    }
  };
  start_.resize(bins_.x * bins_.y + 1);
  for_each_entry([&](Length bin, std::uint32_t) { ++start_[bin]; });
  std::partial_sum(start_.begin(), start_.end(), start_.begin());
  ids_.resize(start_.back());
  for_each_entry([&](Length bin, std::uint32_t id) { ids_[--start_[bin]] = id; });
}

Rect RectIndex::bins_of(const Rect& rect) const {
  const Rect part = intersection(rect, bounds_).moved(Xy{} - bounds_.low());
  return {part.x0 / bin_.x, part.y0 / bin_.y, (part.x1 - 1) / bin_.x, (part.y1 - 1) / bin_.y};
}

}  // namespace wireloom::chip
