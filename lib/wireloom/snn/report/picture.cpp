#include "wireloom/snn/report/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "wireloom/snn/report/statistics.h"

namespace wireloom::snn::report {
namespace {

constexpr std::size_t kMaxDots = 40'000;
constexpr std::int64_t kMaxBins = 600;
constexpr std::size_t kMaxLines = 16;  // More populations share one line.

}  // namespace

Picture::Picture(const Census& census, double start_ms, double bin_ms)
    : census_(census),
      start_ms_(start_ms),
      bin_ms_(bin_ms),
      counts_(census.populations().size() > kMaxLines ? 1 : census.populations().size(),
              std::vector<double>(kMaxBins)) {}

void Picture::make_room_until(double time_ms) {
  for (; bin_of(time_ms, start_ms_, bin_ms_) >= kMaxBins; bin_ms_ *= 2) {
    for (std::vector<double>& counts : counts_) {
      for (std::int64_t bin = 0; bin < kMaxBins; ++bin) {
        counts[bin] = 2 * bin < kMaxBins ? counts[2 * bin] + counts[2 * bin + 1] : 0;
      }
    }
  }
}

void Picture::add(const TimedSpike& spike, const Census::Range& range) {
  make_room_until(spike.time_ms);
  ++counts_[counts_.size() > 1 ? range.population : 0][bin_of(spike.time_ms, start_ms_, bin_ms_)];

  const std::uint32_t row = range.first_row + (spike.sender - range.first);
  if (row % stride_ != 0 || full_at_ms_) return;
  dots_.push_back({spike.time_ms, row, range.population});
  while (dots_.size() > kMaxDots && !full_at_ms_) {
    if (census_.rows() / stride_ < 16) {
      full_at_ms_ = spike.time_ms;
    } else {
      stride_ *= 2;
      std::erase_if(dots_, [&](const Dot& dot) { return dot.row % stride_ != 0; });
    }
  }
}

plot::Panel Picture::raster() const {
  plot::Panel panel = {.title = "Spikes", .height = 420};
  if (stride_ > 1) panel.title += fmt::format(" of 1 neuron in {}", stride_);
  if (full_at_ms_) panel.title += fmt::format(", drawn up to {} ms", *full_at_ms_);
  const double margin = std::max(0.5, census_.rows() * 0.004);
  panel.y = {"neuron", -margin, census_.rows() - 1.0 + margin, false, true};
  for (const Census::Range& range : census_.ranges()) {
    if (census_.ranges().size() > 1) {
      panel.y.label = "population";
      panel.y.ticks.push_back(
          {range.first_row + (range.size - 1) / 2.0, census_.populations()[range.population].name});
      continue;
    }
    for (std::uint64_t part = 0; part <= 4; ++part) {
      const std::uint64_t row = part * (range.size - 1) / 4;
      panel.y.ticks.push_back({static_cast<double>(row), std::to_string(range.first + row)});
    }
  }
  panel.series.resize(census_.populations().size(), {.style = plot::Style::kDots});
  for (const Dot& dot : dots_) {
    panel.series[dot.population].x.push_back(dot.time_ms);
    panel.series[dot.population].y.push_back(dot.row);
  }
  return panel;
}

plot::Panel Picture::rates(double end_ms) const {
  plot::Panel panel = {.title = fmt::format("Rate in bins of {:.6g} ms", bin_ms_),
                       .y = {"spikes a second and neuron", 0},
                       .height = 220};
  const bool pooled = counts_.size() < census_.populations().size();
  for (std::size_t line = 0; line < counts_.size(); ++line) {
    const Census::Population shown =
        pooled ? Census::Population{"all", census_.rows()} : census_.populations()[line];
    plot::Series& series = panel.series.emplace_back(plot::Series{shown.name});
    if (line >= kMaxLines / 2) series.style = plot::Style::kDashed;  // The colours repeat.
    for (std::int64_t bin = 0; bin <= bin_of(end_ms, start_ms_, bin_ms_); ++bin) {
      const double from_ms = start_ms_ + static_cast<double>(bin) * bin_ms_;
      const double width_ms = std::min(bin_ms_, end_ms - from_ms);
      if (bin > 0 && width_ms < bin_ms_ / 2) break;
      series.x.push_back(from_ms + width_ms / 2);
      series.y.push_back(1000 * counts_[line][bin] / width_ms / shown.size);
    }
  }
  return panel;
}

std::string Picture::svg(double end_ms) {
  make_room_until(end_ms);
  std::array panels = {raster(), rates(end_ms)};
  for (plot::Panel& panel : panels) panel.x = {"time (ms)", start_ms_, end_ms};
  return plot::svg(panels);
}

}  // namespace wireloom::snn::report
