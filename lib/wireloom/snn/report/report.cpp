#include "wireloom/snn/report/report.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <set>

#include "wireloom/base/resources.h"
#include "wireloom/base/table_cell.h"
#include "wireloom/snn/dtb/bold.h"
#include "wireloom/snn/report/picture.h"

namespace wireloom::snn::report {
namespace {

/// Takes spikes in order of time.
class Analysis {
 public:
  Analysis(const std::vector<SenderRange>& ranges, double start_ms, const Options& options)
      : report_{Census(ranges), start_ms},
        stop_ms_(options.stop_ms),
        statistics_(report_.census, start_ms, options.bin_ms) {
    if (options.draw) picture_.emplace(report_.census, start_ms, options.bin_ms);
    if (options.bold == nullptr) return;
    std::vector<dtb::BoldTable::Population> populations;
    for (const auto& each : report_.census.populations())
      populations.push_back({each.name, each.size});
    bold_.emplace(*options.bold, populations, options.overlap, start_ms, options.scan_ms);
  }

  /// False if the sender is in no population.
  bool add(const TimedSpike& spike) {
    constexpr double kSlackMs = 1e-9;  // Times made from steps are not exact.
    const Census::Range* range = report_.census.find(spike.sender);
    if (range == nullptr) return false;
    const bool early = report_.start_ms > 0 && spike.time_ms <= report_.start_ms + kSlackMs;
    if (early || (stop_ms_ && spike.time_ms > *stop_ms_ + kSlackMs)) return true;
    statistics_.add(spike, range->population);
    if (picture_) picture_->add(spike, *range);
    if (bold_) bold_->add(spike.time_ms, range->population);
    return true;
  }

  Report finish(double end_ms) {
    if (end_ms < report_.start_ms) {
      throw UsageError(
          fmt::format("the start, {} ms, is after the end, {} ms", report_.start_ms, end_ms));
    }
    report_.end_ms = end_ms;
    report_.figures = statistics_.figures(end_ms);
    if (picture_) report_.svg = picture_->svg(end_ms);
    if (bold_) bold_->finish(end_ms);
    return std::move(report_);
  }

 private:
  Report report_;
  std::optional<double> stop_ms_;
  Statistics statistics_;
  std::optional<Picture> picture_;
  std::optional<dtb::BoldTable> bold_;
};

/// When the run ended, if its file is whole.
double checked_end(const SpikeReader& reader, double last_ms, const Options& options,
                   Monitor& monitor) {
  const RunNotes& notes = reader.notes();
  const Location file = {reader.table().location().file};
  std::string fault;
  if (!notes.end_ms) {
    fault =
        fmt::format("the file breaks off at {} ms, without the mark of a finished run", last_ms);
  } else if (notes.spikes != reader.count()) {
    fault = fmt::format("the run wrote {}, but the file has {}", counted(notes.spikes, "spike"),
                        reader.count());
  } else if (last_ms > *notes.end_ms) {
    throw InputError(file, fmt::format("a spike at {} ms is after the run's end", last_ms));
  }
  if (!fault.empty() && !options.allow_partial) {
    throw InputError(file, fault + "; --partial reports on what is there");
  }
  if (notes.interrupted) fault = fmt::format("the run was interrupted at {} ms", *notes.end_ms);
  if (!fault.empty()) monitor.warn(at_location(file, fault));
  return std::max(notes.end_ms.value_or(notes.start_ms), last_ms);
}

Report analyse_run(SpikeReader& reader, const Options& options, Monitor& monitor) {
  const RunNotes& notes = reader.notes();
  try {
    static_cast<void>(Census(notes.ranges));
  } catch (const UsageError& error) {
    reader.table().fail(error.what());
  }
  const double start_ms = std::max(options.start_ms.value_or(0), notes.start_ms);
  if (options.start_ms && *options.start_ms < start_ms) {
    monitor.warn(fmt::format("the recording starts only at {} ms", start_ms));
  }
  Analysis analysis(options.ranges.empty() ? notes.ranges : options.ranges, start_ms, options);
  double last_ms = 0;
  while (const std::optional<TimedSpike> spike = reader.next()) {
    if (spike->time_ms < last_ms) {
      reader.table().fail(
          "the time goes back; for a file in another order, drop its comments and give "
          "--population and --stop");
    }
    last_ms = spike->time_ms;
    if (!analysis.add(*spike) && options.ranges.empty()) {
      reader.table().fail(fmt::format("sender {} is in no population", spike->sender));
    }
  }
  const double end_ms = checked_end(reader, last_ms, options, monitor);
  if (options.stop_ms && *options.stop_ms > end_ms) {
    monitor.warn(fmt::format("the recording ends already at {} ms", end_ms));
  }
  Report report = analysis.finish(std::min(end_ms, options.stop_ms.value_or(end_ms)));
  report.finished = notes.end_ms && !notes.interrupted && notes.spikes == reader.count();
  return report;
}

Report analyse_loose(std::deque<TimedSpike>& spikes, const Options& options, Monitor& monitor) {
  std::ranges::sort(spikes);
  std::vector<SenderRange> ranges = options.ranges;
  if (spikes.empty() && (ranges.empty() || !options.stop_ms)) {
    throw UsageError("there are no spikes, and no --population and --stop to say of what");
  }
  if (ranges.empty()) {
    const auto [least, most] = std::ranges::minmax(spikes, {}, &TimedSpike::sender);
    ranges = {{"all", least.sender, most.sender - least.sender + 1}};
    monitor.note(fmt::format("taking the neurons to be {}-{}; --population says otherwise",
                             least.sender, most.sender));
  }
  const double end_ms = options.stop_ms ? *options.stop_ms : spikes.back().time_ms;
  if (!options.stop_ms) {
    monitor.note(
        fmt::format("taking the last spike, at {} ms, as the end; --stop says otherwise", end_ms));
  }
  Analysis analysis(ranges, options.start_ms.value_or(0), options);
  std::size_t strays = 0;
  for (const TimedSpike& spike : spikes) strays += analysis.add(spike) ? 0 : 1;
  if (strays > 0)
    monitor.note(fmt::format("left out {} of no population", counted(strays, "spike")));
  return analysis.finish(end_ms);
}

std::string cell(double value) { return std::isnan(value) ? "nan" : fmt::format("{:.4f}", value); }

}  // namespace

Report analyse(const std::vector<std::string>& paths, const Options& options, Monitor& monitor) {
  std::deque<TimedSpike> spikes;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code missing;
    const std::filesystem::path place = std::filesystem::canonical(path, missing);
    if (!missing && !seen.insert(place).second) throw UsageError(path + " is given twice");
    SpikeReader reader(InputFile(path, monitor), options.dt_ms);
    if (reader.notes().present) {
      if (paths.size() > 1) throw UsageError(path + " is a whole run; report one at a time");
      return analyse_run(reader, options, monitor);
    }
    while (const std::optional<TimedSpike> spike = reader.next()) {
      spikes.push_back(*spike);
      if (spikes.size() % (1U << 22U) == 0) {
        require_memory(1.1 * sizeof(TimedSpike) * static_cast<double>(spikes.size()), "the spikes");
      }
    }
  }
  return analyse_loose(spikes, options, monitor);
}

void Report::write_populations(OutputFile& out) const {
  out.write(
      "population\tneurons\tactive\tspikes\trate_hz\trate_std_hz\tcv_isi\tsynchrony\t"
      "correlation\n");
  const auto write = [&](const PopulationFigures& row) {
    out.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", table_cell(printable(row.name)), row.neurons,
              row.active, row.spikes, cell(row.rate_hz), cell(row.rate_deviation_hz),
              cell(row.cv_isi), cell(row.synchrony), cell(row.correlation));
  };
  for (const PopulationFigures& row : figures.populations) write(row);
  if (figures.populations.size() != 1) write(figures.total);
}

void Report::write_neurons(OutputFile& out) const {
  out.write("sender\tpopulation\tspikes\trate_hz\tcv_isi\n");
  auto active = figures.active_neurons.begin();
  for (const Census::Range& range : census.ranges()) {
    const std::string name = table_cell(printable(census.populations()[range.population].name));
    for (std::uint32_t sender = range.first; sender - range.first < range.size; ++sender) {
      const bool fired = active != figures.active_neurons.end() && active->sender == sender;
      const NeuronFigures neuron = fired ? *active++ : NeuronFigures{sender, 0, NAN};
      out.print("{}\t{}\t{}\t{}\t{}\n", sender, name, neuron.spikes,
                cell(1000 * static_cast<double>(neuron.spikes) / (end_ms - start_ms)),
                cell(neuron.cv_isi));
    }
  }
}

void Report::add_to(Json& json) const {
  const auto describe = [](const PopulationFigures& row) {
    return Json::object({{"population", row.name},
                         {"neurons", row.neurons},
                         {"active", row.active},
                         {"spikes", row.spikes},
                         {"rate_hz", row.rate_hz},
                         {"rate_std_hz", row.rate_deviation_hz},
                         {"cv_isi", row.cv_isi},
                         {"synchrony", row.synchrony},
                         {"correlation", row.correlation}});
  };
  Json rows = Json::array();
  for (const PopulationFigures& row : figures.populations) rows.push(describe(row));
  json.set("start_ms", start_ms).set("stop_ms", end_ms).set("finished", finished);
  json.set("populations", rows).set("all", describe(figures.total));
}

}  // namespace wireloom::snn::report
