#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wireloom::plot {

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  std::string label = {};
  std::optional<double> min = {};  ///< Otherwise a round number beyond the data.
  std::optional<double> max = {};
  bool logarithmic = false;
  bool reversed = false;
  std::vector<Tick> ticks = {};  ///< In place of round numbers. Labels that collide are left out.
};

enum class Style : std::uint8_t { kLine, kDashed, kMarkedLine, kDots };

/// Points that are not finite, or have no logarithm, leave a gap.
struct Series {
  std::string name = {};  ///< For the legend, if there is one.
  std::vector<double> x = {};
  std::vector<double> y = {};
  Style style = Style::kLine;
  std::optional<std::size_t> colour = {};  ///< In a palette that repeats; else by its place.
};

struct Panel {
  std::string title = {};
  Axis x = {};
  Axis y = {};
  std::vector<Series> series = {};
  double height = 240;  ///< Of the area inside the axes.
};

/// An SVG picture of the panels, one above the other with their axes aligned. All texts stay text.
std::string svg(std::span<const Panel> panels, double width = 960);

}  // namespace wireloom::plot
