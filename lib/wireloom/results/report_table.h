#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/json.h"
#include "wireloom/base/output_file.h"

namespace wireloom::results {

/// The reports of many runs, a row each. A column is the path of a value, as in `figures.cost` or
/// `settings.seed`; any ending of it that fits only one column serves as its name.
class ReportTable {
 public:
  static constexpr std::size_t kMaxColumns = 10'000;

  /// Takes what --report writes, or any other JSON objects.
  void add(InputFile file);

  /// The file, the settings that differ between runs, the time and the figures.
  [[nodiscard]] std::vector<std::size_t> usual_columns() const;

  /// Throws a UsageError for a name that fits no column, or several.
  [[nodiscard]] std::vector<std::size_t> find_columns(std::span<const std::string> names) const;

  /// The settings that differ between runs, less the seed.
  [[nodiscard]] std::vector<std::size_t> usual_groups() const;

  /// A run that stopped early is left out, unless `columns` show that it did.
  void write(OutputFile& out, std::span<const std::size_t> columns, Monitor& monitor) const;

  /// A row for each set of runs that agree in `groups`, with their count, and the mean and the
  /// sample deviation of each of `columns` that holds numbers. A run that failed or stopped early
  /// is left out, unless `groups` set it apart.
  void write_summary(OutputFile& out, std::span<const std::size_t> groups,
                     std::span<const std::size_t> columns, Monitor& monitor) const;

 private:
  using Row = std::map<std::size_t, Json>;
  enum class Ending : std::uint8_t { kDone, kFailed, kStopped };
  struct Run {
    Location where;
    Ending ending;
  };

  [[nodiscard]] std::vector<const Row*> rows_up_to(Ending worst, std::span<const std::size_t> shown,
                                                   Monitor& monitor) const;
  void flatten(const std::string& path, const Json& value, const Location& where, Row& row);
  [[nodiscard]] std::vector<std::size_t> fitting(std::string_view name) const;
  [[nodiscard]] std::string short_name(std::size_t column) const;
  [[nodiscard]] bool is_varied_setting(std::size_t column) const;

  std::vector<std::string> paths_;
  std::map<std::string, std::size_t> column_of_;
  std::vector<Row> rows_;
  std::vector<Run> endings_;  // By row.
};

}  // namespace wireloom::results
