#include "wireloom/flow/timing_baseline.h"

#include <fmt/format.h>

#include <array>

#include "wireloom/base/text.h"
#include "wireloom/flow/stored_figures.h"
#include "wireloom/timing/report.h"

namespace wireloom::flow {
namespace {

constexpr std::array<std::string_view, 5> kTimingFigures = {
    "wns_ns", "tns_ns", "endpoints", "failing_endpoints", "unconstrained_endpoints"};

// "core 1.2, io 1.2".
std::string clock_periods(const Json& figures) {
  std::string text;
  for (const Json& clock : figures["clocks"].list()) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", clock["name"].text().value_or(""),
                        clock["period_ns"].number().value_or(0));
  }
  return printable(text);
}

}  // namespace

TimingBaseline::TimingBaseline(InputFile file)
    : before_(read_stored_figures(std::move(file), "chip-time", kTimingFigures,
                                  timing::kFiguresVersion)) {}

cost::Comparison TimingBaseline::compare(const Json& figures, cost::Tolerance tolerance) const {
  cost::Comparison result;
  for (const std::string_view key : {"design", "wires", "netlist"})
    require_same(result, key, before_[key].dump(), figures[key].dump());
  require_same(result, "clocks", clock_periods(before_), clock_periods(figures));
  if (!result.failures.empty()) return result;

  const auto was = [&](std::string_view key) { return *before_[key].number(); };
  const auto is = [&](std::string_view key) { return *figures[key].number(); };
  for (const std::string_view key : kTimingFigures)
    result.changes.push_back(fmt::format("{:<23} {:.7g} -> {:.7g}  {:+.7g}", key, was(key), is(key),
                                         is(key) - was(key)));
  // A slack that shrinks and stays positive is no regression.
  for (const std::string_view key : {"wns_ns", "tns_ns"}) {
    const double lacked = std::max(0.0, -was(key));
    const double loss = -is(key) - lacked;
    const double allowed = tolerance.amount * (tolerance.relative ? lacked : 1);
    if (loss > allowed + 1e-9) {
      result.failures.push_back(
          fmt::format("regression: {} fell from {} to {}, and the tolerance is {:.6g} ns", key,
                      was(key), is(key), allowed));
    }
  }
  if (is("unconstrained_endpoints") > was("unconstrained_endpoints"))
    result.failures.emplace_back(
        "regression: more endpoints are unconstrained, so their slack is unknown");
  return result;
}

}  // namespace wireloom::flow
