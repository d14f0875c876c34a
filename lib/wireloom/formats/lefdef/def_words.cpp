#include "wireloom/formats/lefdef/def_words.h"

#include <fmt/format.h>

#include <map>

namespace wireloom::formats {

double DefWords::length(std::string_view what, double min) {
  if (units_per_um_ == 0) fail("expected UNITS DISTANCE MICRONS before the first length");
  const double limit = std::min(kMaxUnits, kMaxLengthUm * units_per_um_);
  return number(what, std::max(min, -limit), limit) / units_per_um_;
}

Point DefWords::point() {
  expect('(');
  if (!accept('*')) last_point_.x = length("a coordinate");
  if (!accept('*')) last_point_.y = length("a coordinate");
  expect(')');
  return last_point_;
}

std::vector<Point> DefWords::points() {
  std::vector<Point> result;
  while (result.size() < 2 || peek() == '(') {
    if (result.size() == kMaxVertices) fail(fmt::format("more than {} vertices", kMaxVertices));
    result.push_back(point());
  }
  return result;
}

Orientation DefWords::orientation() {
  const std::string_view text = next();
  const std::optional<Orientation> value = parse_orientation(text);
  if (!value) fail_expected("an orientation", text);
  return *value;
}

std::string_view DefWords::next_option() {
  for (;;) {
    option_offset_ = offset();
    if (accept('+')) {
      option_offset_ = offset() - 1;
      return word("a keyword after '+'");
    }
    const std::string_view text = next();
    if (text == ";") return {};
    if (text.empty() || text == "-") fail_expected("';'", text);
  }
}

ByteRange DefWords::section(const std::string& name, Monitor& monitor,
                            const std::function<void()>& entry) {
  const Location start = location();
  peek();
  ByteRange count_range{offset()};
  const double stated = number("a count", 0, 1e18);
  count_range.end = offset();
  expect(';');
  std::size_t found = 0;
  for (; accept('-'); ++found) entry();
  section_end_ = offset();
  if (!accept("END")) fail_expected("'-' or END " + name, next());
  expect(name);
  if (stated != static_cast<double>(found)) {
    monitor.warn(at_location(start, fmt::format("{} says {}, but has {}", name, stated, found)));
  }
  return count_range;
}

Box bounding_box(std::span<const Point> points) {
  std::optional<Box> box;
  for (const Point point : points) extend(box, point_box(point));
  return box.value_or(Box{});
}

std::vector<Box> polygon_boxes(std::span<const Point> vertices, bool inside) {
  const Box bounds = bounding_box(vertices);
  if (vertices.size() == 2) return std::vector<Box>(inside ? 1 : 0, bounds);
  std::vector<double> levels;
  for (const Point vertex : vertices) levels.push_back(vertex.y);
  std::sort(levels.begin(), levels.end());
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());

  std::vector<Box> boxes;
  std::map<std::pair<double, double>, std::size_t> last_with_sides;
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const double low = levels[level - 1];
    const double high = levels[level];
    std::vector<double> cuts = {bounds.x0, bounds.x1};
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      const Point a = vertices[i];
      const Point b = vertices[(i + 1) % vertices.size()];
      if (std::min(a.y, b.y) > low || std::max(a.y, b.y) < high) continue;
      cuts.push_back(a.x + (b.x - a.x) * (((low + high) / 2 - a.y) / (b.y - a.y)));
    }
    std::sort(cuts.begin(), cuts.end());
    for (std::size_t i = inside ? 1 : 0; i + 1 < cuts.size(); i += 2) {
      if (cuts[i] == cuts[i + 1]) continue;
      auto& last = last_with_sides.try_emplace({cuts[i], cuts[i + 1]}, boxes.size()).first->second;
      if (last == boxes.size() || boxes[last].y1 != low) {
        last = boxes.size();
        boxes.push_back({cuts[i], low, cuts[i + 1], high});
      }
      boxes[last].y1 = high;
    }
  }
  return boxes;
}

}  // namespace wireloom::formats
