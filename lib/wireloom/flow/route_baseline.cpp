#include "wireloom/flow/route_baseline.h"

#include <fmt/format.h>

#include <array>

#include "wireloom/base/json_records.h"
#include "wireloom/base/text.h"
#include "wireloom/route/report.h"

namespace wireloom::flow {
namespace {

constexpr std::array<std::string_view, 4> kRouteFigures = {"wirelength_um", "demand", "capacity",
                                                           "overflow"};

// "metal2 0.5, metal3 0.25".
std::string layer_settings(const Json& figures) {
  std::string text;
  for (const Json& layer : figures["layers"].list()) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", layer["layer"].text().value_or(""),
                        layer["adjustment"].number().value_or(0));
  }
  return printable(text);
}

}  // namespace

RouteBaseline::RouteBaseline(InputFile file) {
  for_each_json_record(file, [&](const Json& entry, const Location& where) {
    if (!before_.is_null()) throw InputError(where, "the baseline holds more than one run");
    const auto require = [&](std::string_view key) {
      if (entry[key].number()) return;
      throw InputError(
          where, fmt::format("'{}' is missing: make the baseline with chip-route --json", key));
    };
    require("format_version");
    std::ranges::for_each(kRouteFigures, require);
    if (*entry["format_version"].number() > route::kFiguresVersion)
      throw InputError(where, "the baseline was written by a later version of Wireloom");
    before_ = entry;
  });
  if (before_.is_null()) throw InputError({file.name()}, "the baseline is empty");
}

cost::Comparison RouteBaseline::compare(const Json& figures, cost::Tolerance tolerance) const {
  cost::Comparison result;
  const auto require_same = [&](std::string_view what, const std::string& was,
                                const std::string& is) {
    if (was != is)
      result.failures.push_back(
          fmt::format("'{}' is {}, but was {} in the baseline", what, is, was));
  };
  const auto text = [](const Json& value) {
    return value.number() ? fmt::format("{}", *value.number()) : value.dump();
  };
  for (const std::string_view key : {"design", "nets", "pins", "depth", "gcell_um"})
    require_same(key, text(before_[key]), text(figures[key]));
  require_same("layers", layer_settings(before_), layer_settings(figures));
  if (!result.failures.empty()) return result;

  const auto was = [&](std::string_view key) { return *before_[key].number(); };
  const auto rise = [&](std::string_view key) { return *figures[key].number() - was(key); };
  for (const std::string_view key : kRouteFigures) {
    result.changes.push_back(fmt::format(
        "{:<13} {:.1f} -> {:.1f}  {:+.1f}{}", key, was(key), was(key) + rise(key), rise(key),
        was(key) > 0 ? fmt::format(" ({:+.2f}%)", 100 * rise(key) / was(key)) : ""));
  }
  if (rise("overflow") > 0) {
    result.failures.push_back(fmt::format("regression: the overflow rose from {} to {}",
                                          before_["overflow"].dump(), figures["overflow"].dump()));
  }
  // The same wires, added up in another order.
  const double rounding = 1e-12 * was("wirelength_um");
  const double allowed = tolerance.amount * (tolerance.relative ? was("wirelength_um") : 1);
  if (rise("wirelength_um") > allowed + rounding) {
    result.failures.push_back(
        fmt::format("regression: the wirelength rose by {:.6g} um, and the tolerance is {:.6g} um",
                    rise("wirelength_um"), allowed));
  }
  return result;
}

}  // namespace wireloom::flow
