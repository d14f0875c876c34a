// An Assessment as JSON, as a table and as a picture.

#include <array>

#include "wireloom/base/plot.h"
#include "wireloom/tabular/evaluate.h"
#include "wireloom/tabular/off_policy/assess.h"

namespace wireloom::tabular {
namespace {

struct Listed {
  const char* key;
  const char* label;
  Estimate Assessment::*estimate;
};

constexpr std::array<Listed, 5> kListed = {
    {{"fqe", "fitted Q", &Assessment::fitted_q},
     {"wis", "weighted IS", &Assessment::weighted_importance},
     {"dr", "doubly robust", &Assessment::doubly_robust},
     {"behaviour", "as logged", &Assessment::behaviour},
     {"gain", "", &Assessment::gain}}};

Json figure_or_null(double value) { return std::isfinite(value) ? Json(rounded(value)) : Json(); }

Json estimate_json(const Estimate& estimate) {
  return Json::object({{"estimate", figure_or_null(estimate.value)},
                       {"ci_low", figure_or_null(estimate.low)},
                       {"ci_high", figure_or_null(estimate.high)},
                       {"effective_sample_size", figure_or_null(estimate.effective_episodes)},
                       {"supported", estimate.supported}});
}

// With the decimals that give the shorter side of the interval two digits.
std::string legend_of(const Estimate& shown) {
  const auto [shorter, longer] = std::minmax({shown.value - shown.low, shown.high - shown.value});
  const double side = shorter > 1e-6 * longer ? shorter : longer;
  if (side < 1e-6 || std::abs(shown.value) + longer > 1e9) {
    return fmt::format("{:.6g} ({:.6g} to {:.6g})", shown.value, shown.low, shown.high);
  }
  const int decimals = std::max(0, 1 - static_cast<int>(std::floor(std::log10(side))));
  return fmt::format("{1:.{0}f} ({2:.{0}f} to {3:.{0}f})", decimals, shown.value, shown.low,
                     shown.high);
}

}  // namespace

Json Assessment::json() const {
  Json figures = estimate_json(fitted_q);
  figures.set("estimator", kListed[0].key)
      .set("behaviour_return", figure_or_null(behaviour.value))
      .set("episodes", episodes)
      .set("step_limit", step_limit)
      .set("gamma", gamma)
      .set("unlogged_chance", rounded(unlogged_chance))
      .set("doubts", doubts);
  for (const Listed& listed : kListed)
    figures.set(listed.key, estimate_json(this->*listed.estimate));
  return figures;
}

std::string Assessment::table() const {
  std::string text = "estimator\testimate\tci_low\tci_high\teffective_sample_size\tsupported\n";
  for (const Listed& listed : kListed) {
    const Estimate& row = this->*listed.estimate;
    text += listed.key;
    for (const double figure : {row.value, row.low, row.high, row.effective_episodes}) {
      text += std::isfinite(figure) ? fmt::format("\t{:.6g}", figure) : "\t";
    }
    text += row.supported ? "\t1\n" : "\t0\n";
  }
  return text;
}

std::string Assessment::plot() const {
  // Unsupported estimators can be off by any amount, and must not squeeze the others.
  double low = std::min(fitted_q.low, behaviour.low);
  double high = std::max(fitted_q.high, behaviour.high);
  const double reach = high > low ? 2 * (high - low) : 1;
  const double least = low - reach;
  const double most = high + reach;
  plot::Panel panel{
      fmt::format("Return of the policy by {} held-out episodes, with 95% intervals", episodes),
      {.label = gamma == 1 ? "mean return" : fmt::format("mean return, discounted by {}", gamma)},
      {.min = -0.6, .max = 3.6, .reversed = true},
      {{"", {behaviour.value, behaviour.value}, {-1, 4}, plot::Style::kDashed, 1}},
      200};
  constexpr std::array<std::size_t, 4> kColours = {0, 2, 3, 1};
  for (std::size_t row = 0; row < kColours.size(); ++row) {
    const Estimate& shown = this->*kListed[row].estimate;
    const double y = row;
    panel.y.ticks.push_back(
        {y, fmt::format("{}{}", kListed[row].label, shown.supported ? "" : ", unsupported")});
    const std::size_t colour = kColours[row];
    const std::string name = std::isnan(shown.value) ? "no episode matches" : legend_of(shown);
    panel.series.push_back({name,
                            {shown.low, shown.high},
                            {y, y},
                            shown.supported ? plot::Style::kLine : plot::Style::kDashed,
                            colour});
    panel.series.push_back({"", {shown.value}, {y}, plot::Style::kDots, colour});
    if (std::isnan(shown.value)) continue;
    low = std::max(least, std::min(low, shown.low));
    high = std::min(most, std::max(high, shown.high));
  }
  const double margin = high > low ? (high - low) / 20 : 1;
  panel.x.min = low - margin;
  panel.x.max = high + margin;
  return plot::svg({&panel, 1}, 900);
}

}  // namespace wireloom::tabular
