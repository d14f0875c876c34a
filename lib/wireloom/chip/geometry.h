#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/netlist/geometry.h"

namespace wireloom::chip {

/// A length in the database's units, of which kMicron make a micron. Every unit that LEF and DEF
/// allow is a whole number of them, and so is half of it. Files can therefore be read in any order,
/// and all comparisons are exact.
using Length = std::int64_t;
constexpr Length kMicron = 100'000'000;

/// No length or coordinate of a design may pass this, which leaves room to add them up.
constexpr double kMaxLengthUm = 1e9;

inline Length from_um(double um) { return std::llround(um * kMicron); }
constexpr double to_um(Length length) { return static_cast<double>(length) / kMicron; }

/// Rounded down, also below zero. `step` is positive.
constexpr Length floor_div(Length length, Length step) {
  return length / step - (length % step < 0 ? 1 : 0);
}
constexpr Length ceil_div(Length length, Length step) { return -floor_div(-length, step); }
constexpr Length floor_mod(Length length, Length step) {
  return length - floor_div(length, step) * step;
}
constexpr Length nearest_multiple(Length length, Length step) {
  return floor_div(length + step / 2, step) * step;
}

/// A point, an offset or a size.
struct Xy {
  Length x = 0;
  Length y = 0;

  [[nodiscard]] constexpr Xy half() const { return {x / 2, y / 2}; }
  [[nodiscard]] constexpr double area_um2() const { return to_um(x) * to_um(y); }
  auto operator<=>(const Xy&) const = default;
};

constexpr Xy operator+(Xy a, Xy b) { return {a.x + b.x, a.y + b.y}; }
constexpr Xy operator-(Xy a, Xy b) { return {a.x - b.x, a.y - b.y}; }

struct Rect {
  Length x0 = 0;
  Length y0 = 0;
  Length x1 = 0;
  Length y1 = 0;

  static constexpr Rect at(Xy corner, Xy size = {}) {
    return {corner.x, corner.y, corner.x + size.x, corner.y + size.y};
  }

  [[nodiscard]] constexpr Xy low() const { return {x0, y0}; }
  [[nodiscard]] constexpr Xy high() const { return {x1, y1}; }
  [[nodiscard]] constexpr Xy size() const { return {x1 - x0, y1 - y0}; }
  [[nodiscard]] constexpr Xy centre() const { return low() + size().half(); }
  [[nodiscard]] constexpr bool empty() const { return x1 <= x0 || y1 <= y0; }
  [[nodiscard]] constexpr double area_um2() const { return empty() ? 0 : size().area_um2(); }
  [[nodiscard]] constexpr Rect moved(Xy by) const { return at(low() + by, size()); }
  [[nodiscard]] constexpr Rect grown(Length by) const { return grown({by, by}); }
  [[nodiscard]] constexpr Rect grown(Xy by) const {
    return {x0 - by.x, y0 - by.y, x1 + by.x, y1 + by.y};
  }
  auto operator<=>(const Rect&) const = default;
};

constexpr Rect intersection(const Rect& a, const Rect& b) {
  return {std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1), std::min(a.y1, b.y1)};
}
constexpr Rect hull(const Rect& a, const Rect& b) {
  return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}
constexpr bool overlap(const Rect& a, const Rect& b) { return !intersection(a, b).empty(); }
constexpr bool contains(const Rect& outer, const Rect& inner) {
  return hull(outer, inner) == outer;
}

/// Grows `rect`, which may be nothing yet, to hold `more`.
inline void extend(std::optional<Rect>& rect, const Rect& more) {
  rect = rect ? hull(*rect, more) : more;
}

inline Xy from_um(Point um) { return {from_um(um.x), from_um(um.y)}; }
inline Xy from_um(Size um) { return {from_um(um.width), from_um(um.height)}; }
inline Rect from_um(const Box& um) {
  return {from_um(um.x0), from_um(um.y0), from_um(um.x1), from_um(um.y1)};
}
constexpr Point to_um(Xy point) { return {to_um(point.x), to_um(point.y)}; }
constexpr Size size_um(Xy size) { return {to_um(size.x), to_um(size.y)}; }
constexpr Box to_um(const Rect& r) { return {to_um(r.x0), to_um(r.y0), to_um(r.x1), to_um(r.y1)}; }

/// Where an offset given for orientation N lies under `o`.
constexpr Xy turned(Xy offset, Orientation o) {
  if (is_quarter_turn(o)) offset = {offset.y, offset.x};
  return {mirrors_x(o) ? -offset.x : offset.x, mirrors_y(o) ? -offset.y : offset.y};
}
constexpr Rect turned(const Rect& rect, Orientation o) {
  return hull(Rect::at(turned(rect.low(), o)), Rect::at(turned(rect.high(), o)));
}
constexpr Xy turned_size(Xy size, Orientation o) {
  return is_quarter_turn(o) ? Xy{size.y, size.x} : size;
}

/// Room around a master, for orientation N.
struct Halo {
  Length left = 0;
  Length bottom = 0;
  Length right = 0;
  Length top = 0;

  static constexpr Halo all(Length width) { return {width, width, width, width}; }

  /// `rect`, the outline of an instance that lies in `o`, with this halo around it.
  [[nodiscard]] constexpr Rect around(const Rect& rect, Orientation o) const {
    const Rect more = turned(Rect{-left, -bottom, right, top}, o);
    return {rect.x0 + more.x0, rect.y0 + more.y0, rect.x1 + more.x1, rect.y1 + more.y1};
  }
  [[nodiscard]] constexpr Length widest() const { return std::max({left, bottom, right, top}); }
  bool operator==(const Halo&) const = default;
};

constexpr Halo wider(const Halo& a, const Halo& b) {
  return {std::max(a.left, b.left), std::max(a.bottom, b.bottom), std::max(a.right, b.right),
          std::max(a.top, b.top)};
}

Rect bounding_rect(std::span<const Xy> points);
Rect bounding_rect(std::span<const Rect> rects);

/// Disjoint rectangles that cover a polygon, or the box of two corners. A slanted edge counts as
/// the middle of its run.
std::vector<Rect> polygon_rects(std::span<const Xy> vertices);

/// Disjoint rectangles that cover what `rects` leave of `frame`.
std::vector<Rect> complement(const Rect& frame, std::span<const Rect> rects);

/// Disjoint rectangles that cover the same.
std::vector<Rect> disjoint_union(std::span<const Rect> rects);

/// Whether `rects` together cover all of `rect`.
bool covers(std::span<const Rect> rects, const Rect& rect);

/// "(x0 y0) (x1 y1)" in microns.
std::string describe(const Rect& rect);

}  // namespace wireloom::chip
