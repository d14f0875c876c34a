#include "wireloom/place/macros/free_boxes.h"

#include <algorithm>
#include <cmath>

namespace wireloom::place {

void FreeBoxes::take(const Box& taken) {
  std::vector<Box> parts;
  std::vector<Box> beside;  // Only one of these can hold a part.
  std::erase_if(boxes_, [&](const Box& box) {
    if (!overlap(box, taken, -slack_um_ - 1e-12)) return false;
    if (!overlap(box, taken, slack_um_)) {
      beside.push_back(box);
      return false;
    }
    for (const Box& part :
         {Box{box.x0, box.y0, taken.x0, box.y1}, Box{taken.x1, box.y0, box.x1, box.y1},
          Box{box.x0, box.y0, box.x1, taken.y0}, Box{box.x0, taken.y1, box.x1, box.y1}}) {
      if (part.size().width >= least_.width - slack_um_ &&
          part.size().height >= least_.height - slack_um_)
        parts.push_back(part);
    }
    return true;
  });
  std::ranges::stable_sort(parts, {}, [](const Box& box) { return -box.size().area(); });
  for (const Box& part : parts) {
    if (std::ranges::any_of(beside, [&](const Box& box) { return contains(box, part); })) continue;
    beside.push_back(part);
    boxes_.push_back(part);
  }
}

std::optional<Point> FreeBoxes::nearest(Size size, const Box& range, Point target,
                                        double y_weight) const {
  const Point wanted{std::max(range.x0, std::min(target.x, range.x1)),
                     std::max(range.y0, std::min(target.y, range.y1))};
  // Of the wanted place, only if that overlaps by more than the slack.
  const auto along = [&](double at, double low, double high) {
    return at >= low - slack_um_ && at <= high + slack_um_ ? at : std::max(low, std::min(at, high));
  };
  std::optional<Point> best;
  double least = INFINITY;
  for (const Box& box : boxes_) {
    const Box centres = intersection(range, {box.x0 + size.width / 2, box.y0 + size.height / 2,
                                             box.x1 - size.width / 2, box.y1 - size.height / 2});
    if (centres.x0 > centres.x1 + slack_um_ || centres.y0 > centres.y1 + slack_um_) continue;
    const Point at{along(wanted.x, centres.x0, centres.x1),
                   along(wanted.y, centres.y0, centres.y1)};
    const Point off = at - wanted;
    const double distance = off.x * off.x + off.y * y_weight * off.y * y_weight;
    if (distance >= least) continue;
    least = distance;
    best = at;
  }
  return best;
}

}  // namespace wireloom::place
