#pragma once

#include <optional>

#include "wireloom/base/input_file.h"
#include "wireloom/tabular/files/log_columns.h"
#include "wireloom/tabular/logged_rows.h"

namespace wireloom::tabular {

constexpr std::size_t kMaxLogRows = 2'000'000'000;

/// What becomes of rows that lack a value.
enum class Missing : std::uint8_t {
  kSkipFew,  ///< They are left out, unless they are over a tenth of the file.
  kSkip,
  kRefuse,
};

struct LogOptions {
  bool multi_agent = false;          ///< By the `agent` column, or else an agent for each file.
  std::optional<Id> equal_agents{};  ///< Cut the rows into so many agents instead.
  std::optional<Id> actions{};       ///< The actions are 0 to this, less one, logged or not.
  ColumnNames columns{};
  Missing missing = Missing::kSkipFew;
  bool keep_episodes = false;  ///< Find each row's episode, and its action's probability.
};

/// Adds the rows of a file in any format to `log`, and their agents if the file names them and
/// the options need them. Returns whether it names them.
bool read_log_file(InputFile file, const LogOptions& options, LoggedRows& log, Monitor& monitor);

}  // namespace wireloom::tabular
