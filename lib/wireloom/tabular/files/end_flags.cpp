#include "wireloom/tabular/files/end_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace wireloom::tabular {
namespace {

// In a short log these may hold only 0 and 1.
bool counts_or_weighs(std::string_view heading) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"", "unnamed:0", "index", "episode", "trajectory", "step", "timestep", "time", "t",
       "isfirst", "prob", "probability", "actionprob", "weight", "weights"});
  const std::string key = heading_key(heading);
  return key.ends_with("id") || std::ranges::count(kKeys, key) > 0;
}

}  // namespace

void UnknownFlags::watch(std::size_t column, std::string_view name) {
  if (counts_or_weighs(name)) return;
  columns_.push_back({column, std::string(name), heading_key(name).starts_with("discount")});
}

void UnknownFlags::Column::see(std::string_view cell) {
  const std::optional<bool> flag = parse_flag(cell);
  // RLDS and dm_env end an episode with a discount of 0.
  is_ever_set |= is_discount ? flag == false : flag == true;
  may_be_flags = flag || is_discount;
}

void UnknownFlags::refuse_any() const {
  for (const Column& column : columns_) {
    if (!column.is_ever_set) continue;
    if (column.is_discount)
      throw InputError(header_, "a discount of 0 may end an episode; add a column terminated");
    throw InputError(header_,
                     fmt::format("the column {} holds flags, and no column is named "
                                 "terminated; name it so if it ends episodes, or remove it",
                                 quote_excerpt(column.name)));
  }
}

bool ends_are_inconsistent(const LoggedRows& log, std::size_t first) {
  using Step = std::array<Id, 3>;
  const auto rows = log.rows | std::views::drop(first);
  std::vector<Step> ends;
  std::vector<bool> ends_in(log.states.size());
  for (const Transition& row : rows) {
    // A row without a next state has its own in that place.
    if (!row.terminated || row.next_state == row.state || !is_known(row)) continue;
    ends.push_back({row.state, row.action, row.next_state});
    ends_in[row.next_state] = true;
  }
  std::ranges::sort(ends);
  return std::ranges::any_of(rows, [&](const Transition& row) {
    return !row.terminated && row.next_state != kNoId && ends_in[row.next_state] &&
           std::ranges::binary_search(ends, Step{row.state, row.action, row.next_state});
  });
}

}  // namespace wireloom::tabular
