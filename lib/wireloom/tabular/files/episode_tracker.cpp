#include "wireloom/tabular/files/episode_tracker.h"

#include <algorithm>

namespace wireloom::tabular {

std::optional<Id> EpisodeTracker::add(std::string_view key, std::optional<double> step) {
  const std::size_t index = log_.rows.size() - 1;
  if (open_.empty() || keys_[last_key_] != key) last_key_ = keys_.intern(key);
  if (last_key_ == open_.size()) {
    open_.push_back({index, log_.episodes++, step});
    return open_.back().episode;
  }
  Open& open = open_[last_key_];
  Transition& before = log_.rows[open.row];
  const Id state = log_.rows.back().state;
  bool is_new = before.terminated || before.truncated;
  const bool is_end = log_.rows.back().terminated || log_.rows.back().truncated;
  ++successions_[is_new ? 1 : 0][is_end ? 1 : 0];
  if (!is_new && step && open.step && *step <= *open.step) {
    if (named_) return std::nullopt;
    is_new = true;
  }
  if (!is_new && step && open.step) {
    if (*step == *open.step + 1) ++unit_steps_;
    if (*step > *open.step + 1 && before.next_state == kNoId) before_jumps_.push_back(open.row);
  }
  if (!is_new && before.next_state == kNoId) before.next_state = state;
  if (!is_new && state != kNoId && before.next_state != state) {
    broken_at_.push_back(before.next_state);
    is_new = !named_;
  }
  open = {index, is_new ? log_.episodes++ : open.episode, step};
  return open.episode;
}

std::size_t EpisodeTracker::terminate_open_episodes() {
  std::size_t count = 0;
  for (const Open& open : open_) {
    Transition& row = log_.rows[open.row];
    if (row.truncated || row.next_state != kNoId) continue;
    row.terminated = true;
    row.next_state = row.state;
    ++count;
  }
  return count;
}

std::size_t EpisodeTracker::open_gaps() {
  if (unit_steps_ <= before_jumps_.size()) return 0;
  for (const std::size_t row : before_jumps_) log_.rows[row].next_state = kNoId;
  return before_jumps_.size();
}

bool EpisodeTracker::repeats_ends() const {
  // A name may be used again, but then some of the later episodes have several steps too.
  const auto& [after_step, after_end] = successions_;
  return named_ && after_end[1] > 2 && after_end[0] == 0 && after_step[0] + after_step[1] > 0;
}

std::size_t EpisodeTracker::unexplained_breaks() const {
  if (broken_at_.empty()) return 0;
  std::vector<bool> is_left(log_.states.size());
  for (const Transition& row : log_.rows) {
    if (row.state != kNoId) is_left[row.state] = true;
  }
  return std::ranges::count_if(broken_at_, [&](Id state) { return is_left[state]; });
}

}  // namespace wireloom::tabular
