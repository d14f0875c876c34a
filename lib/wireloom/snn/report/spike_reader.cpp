#include "wireloom/snn/report/spike_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wireloom/base/numbers.h"
#include "wireloom/snn/files/text_table.h"
#include "wireloom/snn/network/time_grid.h"

namespace wireloom::snn::report {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::int64_t kMaxSender = INT32_MAX;

}  // namespace

SpikeReader::SpikeReader(InputFile file, std::optional<double> dt_ms)
    : scanner_(std::move(file)), dt_ms_(dt_ms) {
  if (!next_row()) return;
  separator_ = find_separator(scanner_.line());
  split_cells(scanner_.line(), separator_, cells_);
  row_pending_ = parse_number<double>(cells_[0]).has_value();
  if (!row_pending_) read_header();
}

void SpikeReader::read_header() {
  header_ = scanner_.line();
  while (cells_.size() > 1 && cells_.back().empty()) cells_.pop_back();
  width_ = cells_.size();
  const auto find = [&](std::string_view name, std::string_view alias = "") {
    std::optional<std::size_t> found;
    for (std::size_t column = 0; column < width_; ++column) {
      const bool is_alias = !alias.empty() && cells_[column] == alias;
      if (!is_alias && !equals_ignoring_case(cells_[column], name)) continue;
      if (found) scanner_.fail("two columns are named " + quote_excerpt(name));
      found = column;
    }
    return found;
  };
  if (find("V_m")) scanner_.fail("these are voltages, not spikes");
  // The aliases are the keys of a recorder's events in PyNEST.
  const auto sender = find("sender", "senders");
  auto time = find("time_ms", "times");
  if (!time && find("time_step") && find("time_offset")) {
    if (!dt_ms_) scanner_.fail("the times are in steps; give the step with --dt");
    time = find("time_step");
    offset_column_ = find("time_offset");
  }
  if (!sender || !time) scanner_.fail_expected("the columns sender and time_ms", header_);
  sender_column_ = *sender;
  time_column_ = *time;
}

void SpikeReader::read_comment() {
  scanner_.advance(1);
  const std::string_view word = scanner_.next_word();
  const auto time = [&] {
    const double time_ms = scanner_.real("a time");
    if (time_ms < 0 || time_ms > TimeGrid::kMaxMs) scanner_.fail("the time is out of range");
    return time_ms;
  };
  if (word == "wireloom" && scanner_.next_word() == "spikes") {
    if (notes_.present || count_ > 0) scanner_.fail("a second run begins; report one at a time");
    if (scanner_.integer("a version", 1, INT32_MAX) > kFormatVersion) {
      scanner_.fail("this file needs a later release of Wireloom");
    }
    notes_.present = true;
  }
  if (!notes_.present) return;
  if (word == "start_ms") notes_.start_ms = time();
  if (word == "population") {
    SenderRange& range = notes_.ranges.emplace_back();
    range.first = scanner_.integer("the first sender", 1, kMaxSender);
    range.size = scanner_.integer("a size", 1, kMaxSender);
    range.population = trim(scanner_.rest());
  }
  if (word == "finished" || word == "interrupted") {
    notes_.interrupted = word == "interrupted";
    notes_.end_ms = time();
    notes_.spikes = scanner_.integer("a count of spikes", 0, INT64_MAX);
  }
}

bool SpikeReader::next_row() {
  while (scanner_.next_line()) {
    const std::string_view text = scanner_.rest();
    if (text.empty()) continue;
    if (is_digit(text[0])) return true;
    if (text[0] == '#') {
      read_comment();
    } else if (scanner_.line() != header_ &&  // As it does when NEST's files are joined.
               text.find_first_not_of(",; \t\r") != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

double SpikeReader::number(std::size_t column, std::string_view what) const {
  return cell_number(scanner_, cells_[column], what);
}

std::optional<TimedSpike> SpikeReader::next() {
  if (!std::exchange(row_pending_, false) && !next_row()) return std::nullopt;
  // The last line of a run that was killed may stop anywhere.
  if (notes_.present && !notes_.end_ms && scanner_.raw_line() == scanner_.line())
    return std::nullopt;
  if (!split_row(scanner_.line(), separator_, width_, cells_)) {
    scanner_.fail_expected("a sender and a time in " + counted(width_, "column"), scanner_.line());
  }
  const double sender = number(sender_column_, "a sender");
  if (sender < 0 || sender > kMaxSender || sender != std::floor(sender)) {
    scanner_.fail_expected("a sender", cells_[sender_column_]);
  }
  double time_ms = number(time_column_, "a time");
  if (offset_column_) time_ms = time_ms * *dt_ms_ - number(*offset_column_, "an offset");
  if (!(time_ms >= 0 && time_ms <= TimeGrid::kMaxMs)) {
    scanner_.fail_expected("a time in 0..1e12 ms", cells_[time_column_]);
  }
  ++count_;
  return TimedSpike{time_ms, static_cast<std::uint32_t>(sender)};
}

}  // namespace wireloom::snn::report
