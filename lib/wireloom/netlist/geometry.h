#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wireloom {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
constexpr Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }

struct Size {
  double width = 0;
  double height = 0;

  [[nodiscard]] constexpr double area() const { return width * height; }
  bool operator==(const Size&) const = default;
};

struct Box {
  double x0 = 0;
  double y0 = 0;
  double x1 = 0;
  double y1 = 0;

  static constexpr Box around(Point centre, Size size) {
    return {centre.x - size.width / 2, centre.y - size.height / 2, centre.x + size.width / 2,
            centre.y + size.height / 2};
  }

  [[nodiscard]] constexpr Size size() const { return {x1 - x0, y1 - y0}; }
  [[nodiscard]] constexpr Point centre() const { return {(x0 + x1) / 2, (y0 + y1) / 2}; }
  [[nodiscard]] constexpr Box grown(double margin) const {
    return {x0 - margin, y0 - margin, x1 + margin, y1 + margin};
  }
  bool operator==(const Box&) const = default;
};

/// What two boxes share. Its width or height is negative if they are apart.
constexpr Box intersection(const Box& a, const Box& b) {
  return {std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1), std::min(a.y1, b.y1)};
}

constexpr Box hull(const Box& a, const Box& b) {
  return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

/// Whether the boxes share more than `tolerance` along both axes.
constexpr bool overlap(const Box& a, const Box& b, double tolerance = 0) {
  const Size shared = intersection(a, b).size();
  return shared.width > tolerance && shared.height > tolerance;
}

constexpr bool contains(const Box& outer, const Box& inner) {
  return inner.x0 >= outer.x0 && inner.y0 >= outer.y0 && inner.x1 <= outer.x1 &&
         inner.y1 <= outer.y1;
}

/// DEF's orientations. Bit 2 swaps the axes; then bit 0 negates x and bit 1 negates y.
enum class Orientation : std::uint8_t { kN, kFN, kFS, kS, kFW, kW, kE, kFE };

constexpr bool is_quarter_turn(Orientation o) { return (static_cast<unsigned>(o) & 4U) != 0; }

/// Mirrors the macro as it lies: left to right for `flips` 1, top to bottom for 2, both for 3.
constexpr Orientation flipped(Orientation o, unsigned flips) {
  return static_cast<Orientation>(static_cast<unsigned>(o) ^ flips);
}

/// Where an offset given for orientation N lies under `o`.
constexpr Point turned(Point offset, Orientation o) {
  const auto bits = static_cast<unsigned>(o);
  if (is_quarter_turn(o)) offset = {offset.y, offset.x};
  return {(bits & 1U) != 0 ? -offset.x : offset.x, (bits & 2U) != 0 ? -offset.y : offset.y};
}

constexpr bool mirrors_x(Orientation o) { return (static_cast<unsigned>(o) & 1U) != 0; }
constexpr bool mirrors_y(Orientation o) { return (static_cast<unsigned>(o) & 2U) != 0; }

struct OrientationSet {
  std::uint8_t bits = 0;

  static constexpr OrientationSet all() { return {0xFF}; }
  constexpr void add(Orientation o) { bits |= 1U << static_cast<unsigned>(o); }
  [[nodiscard]] constexpr bool has(Orientation o) const {
    return (bits >> static_cast<unsigned>(o) & 1U) != 0;
  }
  bool operator==(const OrientationSet&) const = default;
};

/// What takes an offset back to where it was for orientation N.
constexpr Orientation inverse(Orientation o) {
  return o == Orientation::kW ? Orientation::kE : o == Orientation::kE ? Orientation::kW : o;
}

/// Circuit Training only flips macros, so an instance that is turned by a quarter enters its
/// netlist as if the master were drawn turned by W. These two split an orientation so.
constexpr Orientation drawn_as(Orientation o) {
  return is_quarter_turn(o) ? Orientation::kW : Orientation::kN;
}
constexpr Orientation flips_of(Orientation o) {
  return flipped(o, static_cast<unsigned>(drawn_as(o)));
}

constexpr Size turned_size(Size size, Orientation o) {
  return is_quarter_turn(o) ? Size{size.height, size.width} : size;
}

std::string_view orientation_name(Orientation o);
std::optional<Orientation> parse_orientation(std::string_view name);

}  // namespace wireloom
