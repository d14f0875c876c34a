#include "wireloom/snn/report/spike_reader.h"

#include <cmath>

#include "wireloom/snn/network/time_grid.h"

namespace wireloom::snn::report {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::int64_t kMaxSender = INT32_MAX;

enum : std::size_t { kSender, kTime, kStep, kOffset, kVoltage };

// The plurals are the keys of a recorder's events in PyNEST.
TableFormat spike_format(std::function<void(Scanner&)> on_comment) {
  return {.columns = {{{"sender", "senders"}},
                      {{"time_ms", "times"}, false},
                      {{"time_step"}, false},
                      {{"time_offset"}, false},
                      {{"V_m"}, false}},
          .bare_widths = {2},
          .may_be_empty = true,
          .on_comment = std::move(on_comment)};
}

}  // namespace

SpikeReader::SpikeReader(InputFile file, std::optional<double> dt_ms)
    : dt_ms_(dt_ms),
      table_(std::move(file), spike_format([this](Scanner& comment) { read_comment(comment); })) {
  if (table_.has(kVoltage)) table_.fail("these are voltages, not spikes");
  if (table_.has(kTime) || !table_.has_header()) return;
  if (!table_.has(kStep) || !table_.has(kOffset)) {
    table_.fail("expected the columns sender and time_ms");
  }
  if (!dt_ms_) table_.fail("the times are in steps; give the step with --dt");
}

void SpikeReader::read_comment(Scanner& comment) {
  const std::string_view word = comment.next_word();
  const auto time = [&] {
    const double time_ms = comment.real("a time");
    if (time_ms < 0 || time_ms > TimeGrid::kMaxMs) comment.fail("the time is out of range");
    return time_ms;
  };
  if (word == "wireloom" && comment.next_word() == "spikes") {
    if (notes_.present || count_ > 0) comment.fail("a second run begins; report one at a time");
    if (comment.integer("a version", 1, INT32_MAX) > kFormatVersion) {
      comment.fail("this file needs a later release of Wireloom");
    }
    notes_.present = true;
  }
  if (!notes_.present) return;
  if (word == "start_ms") notes_.start_ms = time();
  if (word == "population") {
    SenderRange& range = notes_.ranges.emplace_back();
    range.first = comment.integer("the first sender", 1, kMaxSender);
    range.size = comment.integer("a size", 1, kMaxSender);
    range.population = trim(comment.rest());
  }
  if (word == "finished" || word == "interrupted") {
    notes_.interrupted = word == "interrupted";
    notes_.end_ms = time();
    notes_.spikes = comment.integer("a count of spikes", 0, INT64_MAX);
  }
}

std::optional<TimedSpike> SpikeReader::next() {
  // The last line of a run that was killed may stop anywhere.
  if (!table_.next_row(notes_.present && !notes_.end_ms)) return std::nullopt;
  const std::int64_t sender = table_.whole(kSender, kMaxSender);
  const std::size_t time_column = table_.has(kTime) ? kTime : kStep;
  double time_ms = table_.number(time_column);
  if (time_column == kStep) time_ms = time_ms * *dt_ms_ - table_.number(kOffset);
  if (!(time_ms >= 0 && time_ms <= TimeGrid::kMaxMs)) {
    table_.fail_cell(time_column, "a time in 0..1e12 ms");
  }
  ++count_;
  return TimedSpike{time_ms, static_cast<std::uint32_t>(sender)};
}

}  // namespace wireloom::snn::report
