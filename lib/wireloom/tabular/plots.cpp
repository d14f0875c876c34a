#include "wireloom/tabular/plots.h"

#include <fmt/format.h>

#include <array>

#include "wireloom/base/plot.h"
#include "wireloom/base/text.h"

namespace wireloom::tabular {

std::string scaling_plot(std::span<const Run> runs) {
  std::vector<const Run*> order;
  for (const Run& run : runs) order.push_back(&run);
  std::ranges::sort(order, {}, [](const Run* run) { return run->options.cores; });
  const Run& first = *order[0];
  plot::Axis cores{.label = "cores", .logarithmic = true};
  cores.min = first.options.cores / 1.15;
  cores.max = order.back()->options.cores * 1.15;
  for (const Run* run : order) {
    cores.ticks.push_back({1.0 * run->options.cores, std::to_string(run->options.cores)});
  }
  const auto series = [&](const char* name, const auto& figure,
                          plot::Style style = plot::Style::kMarkedLine) {
    plot::Series line{.name = name, .style = style};
    for (const Run* run : order) {
      line.x.push_back(run->options.cores);
      line.y.push_back(figure(*run));
    }
    return line;
  };

  const std::string kind = first.modelled ? "modelled" : "measured";
  plot::Panel times{
      "Time of each phase, " + kind, cores, {.label = kind + " seconds", .logarithmic = true}};
  times.height = 300;
  times.series.push_back(series("total", [](const Run& run) { return run.phases.total_s(); }));
  for (const auto& [name, phase] : {std::pair{"kernel", &Phases::kernel_s},
                                    {"load", &Phases::load_s},
                                    {"sync", &Phases::sync_s},
                                    {"retrieve", &Phases::retrieve_s},
                                    {"aggregate", &Phases::aggregate_s}}) {
    if (first.phases.*phase == 0) continue;
    times.series.push_back(
        series(name, [member = phase](const Run& run) { return run.phases.*member; }));
  }
  plot::Panel speed_up{
      fmt::format("Speed-up over {}, {}", counted(first.options.cores, "core"), kind),
      cores,
      {.label = "times as fast", .min = 0}};
  speed_up.series = {
      series("total",
             [&](const Run& run) { return first.phases.total_s() / run.phases.total_s(); }),
      series("kernel", [&](const Run& run) { return first.phases.kernel_s / run.phases.kernel_s; }),
      series(
          "in proportion",
          [&](const Run& run) { return 1.0 * run.options.cores / first.options.cores; },
          plot::Style::kDashed)};
  speed_up.x = {.label = "cores", .min = 0, .ticks = cores.ticks};
  return plot::svg(std::array{times, speed_up}, 760);
}

RooflinePoint place_on_roofline(const Problem& problem, const Run& run) {
  double choices = 0;
  double comparisons = 0;
  for (const Step& step : problem.steps) {
    choices += step.choices;
    comparisons += std::max<std::uint32_t>(step.choices, 1) - 1;
  }
  const double operations = 5 + comparisons / problem.steps.size();
  // A packed row, the next state's entries, and one entry read and written.
  const double bytes = 8 + sizeof(Word) * (choices / problem.steps.size() + 2);
  return {operations / bytes, operations * run.updates / run.phases.kernel_s};
}

std::string roofline_plot(const Roofs& roofs, RooflinePoint point, int threads) {
  constexpr double kLeft = 0.01;
  constexpr double kRight = 100;
  const double peak = roofs.operations_per_s / 1e9;
  const auto roof = [&](const char* level, double bytes_per_s) {
    const double slope = bytes_per_s / 1e9;
    const double ridge = std::clamp(peak / slope, kLeft, kRight);
    return plot::Series{fmt::format("{}, {:.0f} GB/s", level, slope),
                        {kLeft, ridge},
                        {std::min(peak, slope * kLeft), std::min(peak, slope * ridge)}};
  };
  const plot::Series cache = roof("L1 cache", roofs.cache_bytes_per_s);
  const plot::Panel panel{
      fmt::format("Roofline of this CPU on {}, measured", counted(threads, "thread")),
      {.label = "operations for each byte loaded or stored",
       .min = kLeft,
       .max = kRight,
       .logarithmic = true},
      {.label = "billion operations a second", .logarithmic = true},
      {{fmt::format("arithmetic, {:.0f} G/s", peak), {cache.x[1], kRight}, {peak, peak}},
       cache,
       roof("memory", roofs.memory_bytes_per_s),
       {fmt::format("this workload, {:.3g} G/s", point.operations_per_s / 1e9),
        {point.operations_per_byte},
        {point.operations_per_s / 1e9},
        plot::Style::kMarkedLine}},
      400};
  return plot::svg({&panel, 1}, 760);
}

}  // namespace wireloom::tabular
