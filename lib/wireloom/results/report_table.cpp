#include "wireloom/results/report_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "wireloom/base/json_records.h"
#include "wireloom/base/table_cell.h"
#include "wireloom/base/text.h"

namespace wireloom::results {
namespace {

constexpr int kReportVersion = 1;
constexpr int kCheckFailed = 1;

// They name where a run's results went, or share out its work: no part of the experiment.
bool is_incidental(std::string_view setting) {
  constexpr std::array<std::string_view, 11> kNames = {
      "policy_file", "output", "report", "root_dir", "checkpoint", "output_placement_save_dir",
      "plot",        "resume", "quiet",  "threads",  "junit"};
  return setting.ends_with("_out") || std::ranges::count(kNames, setting) > 0;
}

bool is_plain(const Json& value) { return value.keys().empty() && value.items().empty(); }

std::string as_text(const Json& value) {
  if (const auto text = value.text()) return *text;
  std::vector<std::string> items;
  for (const Json& item : value.items()) items.push_back(as_text(item));
  if (!items.empty()) return fmt::to_string(fmt::join(items, ","));
  std::string text = value.is_null() || value == Json::array() ? "" : value.dump();
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

template <typename Row>
std::string cell(const Row& row, std::size_t column) {
  const auto found = row.find(column);
  return found == row.end() ? "" : table_cell(printable(as_text(found->second)));
}

void write_line(OutputFile& out, const std::vector<std::string>& cells) {
  out.print("{}\n", fmt::to_string(fmt::join(cells, "\t")));
}

void add_mean_and_deviation(const std::vector<double>& values, std::vector<std::string>& cells) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  cells.push_back(count > 0 ? fmt::format("{:.9g}", mean) : "");
  cells.push_back(count > 1 ? fmt::format("{:.3g}", std::sqrt(squares / (count - 1))) : "");
}

}  // namespace

void ReportTable::add(InputFile file) {
  const std::size_t before = rows_.size();
  for_each_json_record(file, [&](const Json& record, const Location& where) {
    if (record.keys().empty()) throw InputError(where, "expected a report: a JSON object");
    const Json& version = record["report_version"];
    if (!version.is_null() && version != Json(kReportVersion)) {
      throw InputError(where, "this report needs a later release of Wireloom");
    }
    const double status = record["exit_status"].number().value_or(0);
    const bool stopped = status > kCheckFailed || record["figures"]["finished"] == Json(false);
    endings_.push_back({where, stopped       ? Ending::kStopped
                               : status != 0 ? Ending::kFailed
                                             : Ending::kDone});
    Row row;
    flatten("file", file.name(), where, row);
    flatten("", record, where, row);
    rows_.push_back(std::move(row));
  });
  if (rows_.size() == before) throw InputError({file.name()}, "there is no report in it");
}

// Lists of plain values stay one cell, a list of one record stands for that record, and longer
// ones, such as curves, are left out.
void ReportTable::flatten(const std::string& path, const Json& value, const Location& where,
                          Row& row) {
  for (const std::string& key : value.keys()) {
    flatten(path.empty() ? key : fmt::format("{}.{}", path, key), value[key], where, row);
  }
  if (!value.keys().empty() || value == Json::object() || path == "inputs") return;
  if (const std::vector<Json> items = value.items(); !std::ranges::all_of(items, is_plain)) {
    if (items.size() == 1) flatten(path, items[0], where, row);
    return;
  }
  const auto [entry, is_new] = column_of_.emplace(path, paths_.size());
  if (is_new) paths_.push_back(path);
  if (paths_.size() > kMaxColumns) {
    throw InputError(where, fmt::format("more than {} columns", kMaxColumns));
  }
  row[entry->second] = value;
}

std::vector<std::size_t> ReportTable::fitting(std::string_view name) const {
  if (const auto whole = column_of_.find(std::string(name)); whole != column_of_.end()) {
    return {whole->second};
  }
  const std::string ending = fmt::format(".{}", name);
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < paths_.size(); ++column) {
    if (paths_[column].ends_with(ending)) found.push_back(column);
  }
  return found;
}

std::string ReportTable::short_name(std::size_t column) const {
  const std::string& path = paths_[column];
  const std::string name = path.substr(path.find('.') + 1);
  return table_cell(printable(fitting(name) == std::vector{column} ? name : path));
}

bool ReportTable::is_varied_setting(std::size_t column) const {
  constexpr std::string_view kSettings = "settings.";
  const std::string_view path = paths_[column];
  if (!path.starts_with(kSettings)) return false;
  if (is_incidental(path.substr(kSettings.size()))) return false;
  const std::string first = cell(rows_[0], column);
  return std::ranges::any_of(rows_, [&](const Row& row) { return cell(row, column) != first; });
}

std::vector<std::size_t> ReportTable::usual_columns() const {
  const bool all_done =
      std::ranges::count(endings_, Ending::kDone, &Run::ending) == std::ssize(rows_);
  std::vector<std::size_t> columns = {0};
  for (std::size_t column = 1; column < paths_.size(); ++column) {
    if (is_varied_setting(column)) columns.push_back(column);
  }
  for (std::size_t column = 1; column < paths_.size(); ++column) {
    const std::string& path = paths_[column];
    const bool envelope =
        path.ends_with("version") || path == "tool" || (path == "exit_status" && all_done);
    if (!envelope && path.find("settings.") == std::string::npos) columns.push_back(column);
  }
  return columns;
}

std::vector<std::size_t> ReportTable::usual_groups() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < paths_.size(); ++column) {
    if (is_varied_setting(column) && !paths_[column].ends_with("seed")) columns.push_back(column);
  }
  return columns;
}

std::vector<std::size_t> ReportTable::find_columns(std::span<const std::string> names) const {
  std::vector<std::size_t> columns;
  for (std::string name : names) {
    if (fitting(name).empty()) std::ranges::replace(name, '-', '_');
    std::vector<std::string> found;
    for (const std::size_t column : fitting(name)) {
      columns.push_back(column);
      found.push_back(printable(paths_[column]));
    }
    if (found.empty()) throw UsageError("no report has a value named " + quote_excerpt(name));
    if (found.size() > 1) {
      throw UsageError(
          fmt::format("{} could be {}", quote_excerpt(name), fmt::join(found, " or ")));
    }
  }
  return columns;
}

std::vector<const ReportTable::Row*> ReportTable::rows_up_to(Ending worst,
                                                             std::span<const std::size_t> shown,
                                                             Monitor& monitor) const {
  const auto tells_ending = [&](const Row& row, std::size_t column) {
    return row.contains(column) &&
           ((paths_[column] == "exit_status" && row.at(column) != Json(0)) ||
            (paths_[column] == "figures.finished" && row.at(column) == Json(false)));
  };
  std::vector<const Row*> kept;
  for (std::size_t run = 0; run < rows_.size(); ++run) {
    const auto& [where, ending] = endings_[run];
    const bool stays = ending <= worst || std::ranges::any_of(shown, [&](std::size_t column) {
                         return tells_ending(rows_[run], column);
                       });
    if (stays) kept.push_back(&rows_[run]);
    if (ending == Ending::kDone) continue;
    monitor.warn(at_location(
        where, fmt::format("that run {}{}", ending == Ending::kFailed ? "failed" : "did not finish",
                           stays ? "" : ", and is left out")));
  }
  if (kept.empty())
    throw CheckFailure("no run ended well; show the column exit_status to see them");
  return kept;
}

void ReportTable::write(OutputFile& out, std::span<const std::size_t> columns,
                        Monitor& monitor) const {
  const std::vector<const Row*> runs = rows_up_to(Ending::kFailed, columns, monitor);
  std::vector<std::string> cells(columns.size());
  std::ranges::transform(columns, cells.begin(), [&](auto column) { return short_name(column); });
  write_line(out, cells);
  for (const Row* row : runs) {
    std::ranges::transform(columns, cells.begin(), [&](auto column) { return cell(*row, column); });
    write_line(out, cells);
  }
}

void ReportTable::write_summary(OutputFile& out, std::span<const std::size_t> groups,
                                std::span<const std::size_t> columns, Monitor& monitor) const {
  const auto numbers = [](const std::vector<const Row*>& runs, std::size_t column) {
    std::vector<double> values;
    for (const Row* row : runs) {
      const auto found = row->find(column);
      if (found != row->end() && found->second.number()) values.push_back(*found->second.number());
    }
    return values;
  };
  const std::vector<const Row*> all = rows_up_to(Ending::kDone, groups, monitor);
  std::vector<std::vector<std::string>> keys;  // In the order of their first runs.
  std::map<std::vector<std::string>, std::vector<const Row*>> runs_of;
  for (const Row* row : all) {
    std::vector<std::string> key(groups.size());
    std::ranges::transform(groups, key.begin(), [&](auto column) { return cell(*row, column); });
    if (runs_of[key].empty()) keys.push_back(key);
    runs_of[key].push_back(row);
  }

  std::vector<std::string> header(groups.size());
  std::ranges::transform(groups, header.begin(), [&](auto column) { return short_name(column); });
  header.emplace_back("runs");
  std::vector<std::size_t> measured;
  for (const std::size_t column : columns) {
    if (paths_[column].starts_with("settings.") || numbers(all, column).empty()) continue;
    measured.push_back(column);
    header.push_back(short_name(column) + "_mean");
    header.push_back(short_name(column) + "_deviation");
  }
  write_line(out, header);
  for (std::vector<std::string> cells : keys) {
    const std::vector<const Row*>& runs = runs_of[cells];
    cells.push_back(std::to_string(runs.size()));
    for (const std::size_t column : measured) add_mean_and_deviation(numbers(runs, column), cells);
    write_line(out, cells);
  }
}

}  // namespace wireloom::results
