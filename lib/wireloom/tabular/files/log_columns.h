#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/table_layout.h"

namespace wireloom::tabular {

/// What a column of a log is for. In this order they start a LogColumns::format().
enum Role : std::uint8_t {
  kState,
  kAction,
  kReward,
  kNextState,
  kTerminated,
  kTruncated,
  kAgent,
  kEpisode,
  kStep,
  kActionProbability,
  kActionLogProbability,
  kRoles
};

/// The columns that the user has named. A state, a next state or an action may have several.
using ColumnNames = std::map<Role, std::vector<std::string>>;

/// Adds "state=sofa,lactate" or the like. Throws a UsageError.
void name_columns(std::string_view text, ColumnNames& names);

/// Which columns of one log have which role.
class LogColumns {
 public:
  /// `header` is the log's, or empty if that is unknown. Throws an InputError at `where` if the
  /// columns are in doubt.
  LogColumns(ColumnNames names, std::span<const std::string> header, const Location& where);

  /// Finds the header at the start of a delimited table.
  static LogColumns of_table(const ColumnNames& names, InputFile& file);

  /// A column for each role, and then the further parts of states and actions. Borrows from this.
  [[nodiscard]] TableFormat format() const;

  /// The columns of format() that make up a state, a next state or an action.
  [[nodiscard]] std::vector<std::size_t> parts(Role role) const;

  /// The role that a column has by its name alone.
  static std::optional<Role> role_of(std::string_view heading, const ColumnNames& names);

 private:
  void find_state_parts(std::span<const std::string> header);
  void find_next_parts(std::span<const std::string> header, const Location& where);

  ColumnNames names_;
  bool needs_next_state_ = false;
};

/// By name, but with obs_9 before obs_10.
void sort_naturally(std::vector<std::string>& names);

/// "(14, 10, 0)", as Python prints a tuple: the name of a state or an action with several parts.
/// A lone part is its own name.
std::string tuple_name(std::span<const std::string> parts);

}  // namespace wireloom::tabular
