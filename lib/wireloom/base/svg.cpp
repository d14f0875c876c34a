#include "wireloom/base/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "wireloom/base/text.h"

namespace wireloom {

std::string escape_markup(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += c;
    }
  }
  return out;
}

std::string heat_colour(double level) {
  constexpr std::array<std::array<double, 3>, 5> kStops = {
      {{255, 253, 235}, {253, 222, 140}, {247, 150, 70}, {214, 56, 40}, {110, 5, 35}}};
  const double position = std::min(std::max(0.0, level), 1.0) * (kStops.size() - 1);
  const auto stop = std::min(static_cast<std::size_t>(position), kStops.size() - 2);
  const auto channel = [&](int i) {
    return std::lround(
        std::lerp(kStops[stop][i], kStops[stop + 1][i], position - static_cast<double>(stop)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

}  // namespace wireloom
