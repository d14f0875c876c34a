#include "wireloom/view/curve.h"

#include <fmt/format.h>

#include "wireloom/base/json.h"

namespace wireloom::view {

Curve read_curve(InputFile report) {
  constexpr std::size_t kMaxBytes = 64 << 20;
  constexpr double kMaxValue = 1e30;
  const Location where{report.name()};
  if (report.peek(kMaxBytes + 1).size() > kMaxBytes) {
    throw InputError(where, "larger than 64 MiB, which no report is");
  }
  Curve curve{report.name(), {}};
  const Json points = Json::parse(report.read_all(), {report.name(), 1})["figures"]["curve"];
  for (const Json& point : points.items()) {
    const auto number = [&](std::string_view key) {
      const std::optional<double> value = point[key].number();
      if (value && *value >= 0 && *value <= kMaxValue) return *value;
      throw InputError(where, fmt::format("point {} of figures.curve: expected '{}' in 0..{:g}",
                                          curve.samples.size() + 1, key, kMaxValue));
    };
    curve.samples.push_back({number("seconds"), number("moves"), number("proxy_cost")});
  }
  if (curve.samples.empty()) {
    throw InputError(where, "no points in figures.curve; expected the --report of place-macros");
  }
  return curve;
}

}  // namespace wireloom::view
