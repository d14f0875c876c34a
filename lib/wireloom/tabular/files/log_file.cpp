#include "wireloom/tabular/files/log_file.h"

#include <fmt/format.h>

#include <limits>

#include "wireloom/base/resources.h"
#include "wireloom/base/table_reader.h"
#include "wireloom/tabular/files/array_logs.h"
#include "wireloom/tabular/files/end_flags.h"
#include "wireloom/tabular/files/episode_tracker.h"
#include "wireloom/tabular/files/name_reader.h"

namespace wireloom::tabular {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

// What the cells of a log mean. `Table` is a TableReader or a ColumnTable.
template <typename Table>
class RowReader {
 public:
  RowReader(Table& table, const LogColumns& columns, const LogOptions& options, LoggedRows& log,
            Monitor& monitor)
      : table_(table),
        options_(options),
        log_(log),
        monitor_(monitor),
        header_(table.location()),
        first_row_(log.rows.size()),
        first_other_(columns.format().columns.size()),
        state_(columns.parts(kState)),
        action_(columns.parts(kAction)),
        next_state_(columns.parts(kNextState)),
        states_(table, log.states),
        actions_(table, log.actions),
        tracker_(log, table.has(kEpisode)) {}

  void read() {
    check_header();
    UnknownFlags unknown_flags(table_,
                               table_.has(kTerminated) ? table_.column_count() : first_other_);
    bool tracks = options_.keep_episodes || !table_.has(kNextState);
    const bool keeps_agents =
        table_.has(kAgent) && (options_.multi_agent && !options_.equal_agents);
    for (std::size_t rows = first_row_; table_.next_row();) {
      read_row(log_.rows.emplace_back());
      unknown_flags.see_row(table_);
      if (keeps_agents) log_.agent_of_row.push_back(log_.agents.intern(label(kAgent)));
      // A row without its next state waits for the episode's next row.
      tracks |= table_.has(kEpisode) && log_.rows.back().next_state == kNoId;
      if (tracks) track();
      if (++rows % (1U << 20U) == 0) {
        if (rows > kMaxLogRows) table_.fail(fmt::format("a log may have {} rows", kMaxLogRows));
        require_memory((tracks ? 80.0 : 40.0) * rows + 120.0 * log_.states.size(),
                       fmt::format("a log of over {} rows", rows));
      }
    }
    if (log_.rows.size() == first_row_) throw InputError({header_.file}, "the log has no rows");
    unknown_flags.refuse_any();
    states_.judge_strays(monitor_);
    actions_.judge_strays(monitor_);
    judge_missing();
    judge_gaps();
    judge_ends();
  }

 private:
  // `done` is set for both kinds of end.
  [[nodiscard]] bool has_done() const {
    return table_.name(kTerminated).find("done") != std::string_view::npos;
  }

  void check_header() const {
    if (state_.size() > 1 && !options_.columns.contains(kState)) {
      std::vector<std::string> names;
      names.reserve(state_.size());
      for (const std::size_t column : state_) names.push_back(printable(table_.name(column)));
      monitor_.note("a state is made of the columns " + tuple_name(names));
    }
    if (table_.has(kNextState) || table_.has(kEpisode)) return;
    if (!table_.has(kTerminated) && !table_.has(kTruncated)) {
      table_.fail(
          "no column is named next_state; steps in order need none, but then a column "
          "episode or terminated must say where episodes end");
    }
    for (std::size_t column = first_other_; column < table_.column_count(); ++column) {
      if (!heading_key(table_.name(column)).ends_with("id")) continue;
      return monitor_.warn(at_location(
          header_, fmt::format("each row is taken to lead to the next, unless it is marked as an "
                               "end; if {} tells episodes apart, give --column episode=NAME",
                               quote_excerpt(table_.name(column)))));
    }
  }

  [[nodiscard]] std::string_view label(std::size_t column) const {
    if (is_missing_value(table_.text(column))) table_.fail_cell(column, "a number or a label");
    return table_.text(column);
  }

  // Keeps the words with which the first such cell would be refused.
  [[gnu::noinline]] void see_missing(std::span<const std::size_t> columns) {
    if (missing_++ > 0) return;
    const std::size_t column = *std::ranges::find_if(
        columns, [&](std::size_t part) { return is_missing_value(table_.text(part)); });
    const std::string_view text = table_.text(column);
    const bool is_name = column != kReward && column != kTerminated && column != kTruncated;
    const char* name = text.empty() ? "a number or a label" : "a name, not a missing value";
    const char* other = column == kReward ? "a finite number" : "0, 1, true or false";
    missing_at_ = table_.location();
    first_missing_ =
        fmt::format("{}: expected {}, found {}", printable(table_.name(column)),
                    is_name ? name : other, text.empty() ? "an empty cell" : quote_excerpt(text));
  }

  std::optional<bool> read_flag(Role role) const {
    if (!table_.has(role) || table_.text(role) == "0") return false;
    const std::optional<bool> flag = parse_flag(table_.text(role));
    if (!flag && !is_missing_value(table_.text(role)))
      table_.fail_cell(role, "0, 1, true or false");
    return flag;
  }

  void read_row(Transition& row) {
    row.state = states_.read(state_);
    row.action = actions_.read(action_);
    row.reward = rewards_.get(table_.text(kReward), [&] {  // Adding 0 leaves no negative zero.
      return is_missing_value(table_.text(kReward)) ? kNoNumber : table_.number(kReward) + 0.0;
    });
    if (std::abs(row.reward) > kMaxReward)
      table_.fail_cell(kReward, "a number within 1e30 of zero");
    if (options_.actions && log_.actions.size() > *options_.actions) {
      table_.fail_cell(kAction, fmt::format("a number below {} (--actions)", *options_.actions));
    }
    const std::optional<bool> terminated = read_flag(kTerminated);
    const std::optional<bool> truncated = read_flag(kTruncated);
    row.truncated = truncated.value_or(false);
    row.terminated = terminated.value_or(false) && !(row.truncated && has_done());
    row.next_state = table_.has(kNextState) ? states_.read(next_state_) : kNoId;
    if (row.terminated && row.next_state == kNoId) row.next_state = row.state;
    if (!is_known(row) || !terminated || !truncated || row.next_state == kNoId) {
      judge_row(row, terminated.has_value(), truncated.has_value());
    }
  }

  void judge_row(Transition& row, bool has_terminated, bool has_truncated) {
    using One = std::array<std::size_t, 1>;
    if (row.state == kNoId) return see_missing(state_);
    if (row.action == kNoId) return see_missing(action_);
    if (std::isnan(row.reward)) return see_missing(One{kReward});
    if (!has_terminated || !has_truncated) {
      row.action = kNoId;  // No value can be learned from a row whose end is unknown.
      return see_missing(One{has_terminated ? kTruncated : kTerminated});
    }
    if (!row.truncated && table_.has(kNextState) && !table_.has(kEpisode)) see_missing(next_state_);
  }

  void track() {
    key_ = table_.has(kEpisode) ? label(kEpisode) : "";
    if (table_.has(kAgent)) key_.append(1, '\0').append(table_.text(kAgent));
    const std::optional<Id> episode =
        tracker_.add(key_, table_.has(kStep) ? table_.try_number(kStep) : std::nullopt);
    if (!episode) {
      table_.fail_cell(kStep, "a later step than the episode's last (sort the rows by step)");
    }
    if (!options_.keep_episodes) return;
    log_.episode_of_row.push_back(*episode);
    const Role role = table_.has(kActionProbability) ? kActionProbability : kActionLogProbability;
    if (!table_.has(role)) return;
    double probability = 1;
    if (is_known(log_.rows.back())) {
      probability =
          role == kActionProbability ? table_.number(role) : std::exp(table_.number(role));
    }
    // Single precision may round a certainty up.
    if (probability <= 0 || probability > 1 + 1e-6) {
      table_.fail_cell(role, role == kActionProbability ? "a probability above 0"
                                                        : "the logarithm of a probability");
    }
    log_.action_probability.push_back(probability);
  }

  [[nodiscard]] bool refuses(std::size_t missing) const {
    return options_.missing == Missing::kRefuse ||
           (options_.missing == Missing::kSkipFew && 10 * missing > log_.rows.size() - first_row_);
  }

  void judge_missing() const {
    if (missing_ == 0) return;
    const std::size_t rows = log_.rows.size() - first_row_;
    const std::string share =
        fmt::format("a value is missing in {} of {}", missing_, counted(rows, "row"));
    if (refuses(missing_)) {
      throw InputError(missing_at_, fmt::format("{}; {}, which --missing skip leaves out",
                                                first_missing_, share));
    }
    monitor_.warn(
        at_location(missing_at_, fmt::format("{}; {}, which are left out", first_missing_, share)));
  }

  void judge_gaps() {
    const std::size_t gaps = tracker_.open_gaps();
    if (gaps == 0) return;
    const std::string skips =
        fmt::format("the column {} skips a number after {}, whose next state is thus unknown",
                    quote_excerpt(table_.name(kStep)), counted(gaps, "row"));
    if (refuses(gaps + missing_)) {
      throw InputError({header_.file}, skips + "; --missing skip accepts that");
    }
    monitor_.warn(at_location({header_.file}, skips));
  }

  void judge_ends() {
    if (tracker_.repeats_ends()) {
      throw InputError(
          header_,
          "episodes are marked as ending in row after row; set terminated or "
          "truncated (censored) only in an episode's last row, and remove any padding");
    }
    if (table_.has(kEpisode) && !table_.has(kTerminated) &&
        tracker_.terminate_open_episodes() > 0) {
      monitor_.note(at_location({header_.file},
                                "no column is named terminated, so each episode is "
                                "taken to terminate with its last row"));
    }
    if (has_done() && !table_.has(kTruncated) && ends_are_inconsistent(log_, first_row_)) {
      throw InputError(header_,
                       fmt::format("the same step is sometimes {0} and sometimes not, as if "
                                   "{0} marked time limits too; add a column truncated, or "
                                   "name it terminated if nothing follows such rows",
                                   table_.name(kTerminated)));
    }
    if (!options_.keep_episodes) return;
    // An unmarked time limit breaks the chain now and then; shuffling breaks it nearly always.
    const std::size_t going_on =
        std::count_if(log_.rows.begin() + first_row_, log_.rows.end(),
                      [](const Transition& row) { return !row.terminated && !row.truncated; });
    if (const std::size_t breaks = tracker_.unexplained_breaks(); 4 * breaks > going_on) {
      throw InputError({header_.file},
                       fmt::format("{} start elsewhere than the row before led, so the episodes "
                                   "cannot be followed; sort the rows by episode and step",
                                   counted(breaks, "row")));
    }
  }

  Table& table_;
  const LogOptions& options_;
  LoggedRows& log_;
  Monitor& monitor_;
  Location header_;
  std::size_t first_row_;
  std::size_t first_other_;
  std::vector<std::size_t> state_;
  std::vector<std::size_t> action_;
  std::vector<std::size_t> next_state_;
  NameReader<Table> states_;
  NameReader<Table> actions_;
  TextCache<double> rewards_;
  EpisodeTracker tracker_;
  std::string key_;
  std::size_t missing_ = 0;
  Location missing_at_;
  std::string first_missing_;
};

// How to read the file, unless it is a delimited table.
auto* array_reader(InputFile& file) {
  const std::string_view start = file.peek(4096);
  const std::size_t first = start.find_first_not_of("[ \t\r\n");
  const bool is_json = first != std::string_view::npos && start[first] == '{' &&
                       trim(start.substr(first + 1)).starts_with('"');
  if (start.starts_with("PAR1\x15")) {
    throw InputError({file.name()}, "Parquet is not read; save the log as CSV or JSON Lines");
  }
  return start.starts_with("PK\3\4")    ? read_npz_log
         : start.starts_with("\x89HDF") ? read_hdf5_log
         : is_json                      ? read_json_log
                                        : nullptr;
}

}  // namespace

bool read_log_file(InputFile file, const LogOptions& options, LoggedRows& log, Monitor& monitor) {
  if (const auto read_arrays = array_reader(file)) {
    ColumnTable table(file.name(), options.columns);
    read_arrays(file, table);
    const LogColumns columns(options.columns, table.header(), {file.name()});
    table.start_reading(columns.format());
    for (const Role role : {kState, kAction}) {
      for (const std::size_t column : columns.parts(role)) table.refuse_if_continuous(column);
    }
    RowReader(table, columns, options, log, monitor).read();
    return table.has(kAgent);
  }
  const LogColumns columns = LogColumns::of_table(options.columns, file);
  TableReader table(std::move(file), columns.format());
  RowReader(table, columns, options, log, monitor).read();
  return table.has(kAgent);
}

}  // namespace wireloom::tabular
