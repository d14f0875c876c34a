#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "wireloom/base/name_table.h"
#include "wireloom/tabular/logged_rows.h"

namespace wireloom::tabular {

/// Follows the episodes of one file, which may be interleaved, and gives a row that lacks its next
/// state the state of the row that follows it.
class EpisodeTracker {
 public:
  /// `named` says whether the file has a column of episodes. Borrows `log`.
  EpisodeTracker(LoggedRows& log, bool named) : log_(log), named_(named) {}

  /// Takes the log's last row, and returns its episode; nothing if its step is out of order. `key`
  /// is the same for all rows of an episode.
  std::optional<Id> add(std::string_view key, std::optional<double> step);

  /// Marks the last row of each episode as terminated, if nothing else is known of its end.
  /// Returns how many.
  std::size_t terminate_open_episodes();

  /// Rows that start elsewhere than the one before led, though that led to a state which is left.
  [[nodiscard]] std::size_t unexplained_breaks() const;

  /// Where steps mostly rise by 1, a larger rise means that rows are missing. Takes back the next
  /// states that were inferred across those gaps, and returns how many.
  std::size_t open_gaps();

  /// Whether named episodes go on after an end with nothing but ends, as when a flag describes the
  /// whole episode or pads it.
  [[nodiscard]] bool repeats_ends() const;

 private:
  struct Open {
    std::size_t row;
    Id episode;
    std::optional<double> step;
  };

  LoggedRows& log_;
  bool named_;
  NameTable keys_;
  std::vector<Open> open_;  // By key.
  std::size_t last_key_ = 0;
  std::vector<Id> broken_at_;
  std::vector<std::size_t> before_jumps_;  // Rows after which the step rises by over 1.
  std::size_t unit_steps_ = 0;
  std::array<std::array<std::size_t, 2>, 2> successions_{};  // By whether each row is an end.
};

}  // namespace wireloom::tabular
