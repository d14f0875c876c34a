#include "wireloom/tabular/files/log_columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "wireloom/tabular/files/end_flags.h"

namespace wireloom::tabular {
namespace {

constexpr std::size_t kHeaderBytes = 1 << 20;

// By role. Beside our own they are those of Gymnasium, D4RL, Minari, RLlib, Tianshou and MIMIC.
const std::vector<TableFormat::Column>& usual_columns() {
  static const std::vector<TableFormat::Column> kColumns = {
      {{"state", "observation", "obs", "observations", "states", "s"}},
      {{"action", "actions", "a", "act"}},
      {{"reward", "rewards", "r", "rew"}},
      {{"next_state", "next_observation", "next_obs", "next_observations", "next_states",
        "new_state", "s'", "new_obs", "obs_next", "next_s", "next"},
       false},
      {end_column_names(), false},
      {{"truncated", "truncateds", "truncations", "is_truncated", "TimeLimit.truncated",
        "info.TimeLimit.truncated", "timeout", "timeouts", "censored"},
       false},
      {{"agent", "agent_id"}, false},
      {{"episode", "episode_id", "eps_id", "trajectory", "trajectory_id", "traj", "traj_id",
        "stay_id", "icustay_id", "stay", "patient_id", "patient"},
       false},
      {{"step", "timestep", "t"}, false},
      {{"action_prob", "action_probability", "behaviour_probability", "behavior_probability",
        "propensity", "pscore"},
       false},
      {{"action_logp"}, false}};
  return kColumns;
}

bool looks_like_next(std::string_view heading) {
  const std::string key = heading_key(heading);
  return key.starts_with("next") || key.ends_with("next") || key.ends_with("prime") ||
         key.ends_with('\'') || key.starts_with("newobs") || key.starts_with("newstate") ||
         key == "s2" || key == "sp";
}

// As in state_x, obs.0 or observation[2].
bool is_state_part(std::string_view heading) {
  return !looks_like_next(heading) &&
         std::ranges::any_of(usual_columns()[kState].names, [&](std::string_view stem) {
           return stem.size() > 1 && heading.size() > stem.size() &&
                  equals_ignoring_case(heading.substr(0, stem.size()), stem) &&
                  !is_letter(heading[stem.size()]);
         });
}

}  // namespace

void name_columns(std::string_view text, ColumnNames& names) {
  const std::size_t equals = text.find('=');
  const std::optional<Role> role = LogColumns::role_of(text.substr(0, equals), {});
  if (equals == std::string_view::npos || !role) {
    std::vector<std::string_view> roles;
    for (const TableFormat::Column& column : usual_columns()) roles.push_back(column.names[0]);
    throw UsageError(fmt::format("--column: expected ROLE=NAME with one of {}, found {}",
                                 fmt::join(roles, ", "), quote_excerpt(text)));
  }
  std::vector<std::string>& parts = names[*role] = {};
  for (const std::string_view part : split(text.substr(equals + 1), ',')) {
    if (heading_key(part).empty()) throw UsageError("--column: a name is empty");
    parts.emplace_back(trim(part));
  }
  if (parts.size() > 1 && role != kState && role != kNextState && role != kAction) {
    throw UsageError("--column: only a state, a next state or an action may have several columns");
  }
}

std::optional<Role> LogColumns::role_of(std::string_view heading, const ColumnNames& names) {
  const std::string key = heading_key(heading);
  for (const auto& [role, parts] : names) {
    if (std::ranges::count(parts, key, heading_key) > 0) return role;
  }
  static const auto kRoleOfKey = [] {
    std::map<std::string, Role> roles;
    for (std::uint8_t role = 0; role < kRoles; ++role) {
      for (const auto name : usual_columns()[role].names) roles[heading_key(name)] = Role{role};
    }
    return roles;
  }();
  const auto usual = kRoleOfKey.find(key);
  if (usual == kRoleOfKey.end() || names.contains(usual->second)) return std::nullopt;
  return usual->second;
}

LogColumns::LogColumns(ColumnNames names, std::span<const std::string> header,
                       const Location& where)
    : names_(std::move(names)) {
  const auto has = [&](Role role) {
    return std::ranges::any_of(header, [&](auto& name) { return role_of(name, names_) == role; });
  };
  if (header.empty()) return;
  if (!has(kState) && !names_.contains(kState)) find_state_parts(header);
  if (!has(kState)) return;  // Whoever reads the rows says so.
  if (names_.contains(kState) && !names_.contains(kNextState)) find_next_parts(header, where);
  if (has(kNextState) || names_.contains(kNextState)) {
    if (parts(kState).size() == parts(kNextState).size()) return;
    throw InputError(where, "the state and the next state must have equally many columns");
  }
  // Taking shuffled rows for steps in order would give wrong values without a sign.
  const auto suspect = std::ranges::find_if(header, looks_like_next);
  if (suspect == header.end()) return;
  throw InputError(where, fmt::format("no column is named next_state, but {} stands among the "
                                      "other columns; give --column next_state=NAME, or remove it",
                                      quote_excerpt(*suspect)));
}

void LogColumns::find_state_parts(std::span<const std::string> header) {
  std::vector<std::string> parts;
  for (const std::string& name : header) {
    if (is_state_part(name) && !role_of(name, names_)) parts.push_back(name);
  }
  sort_naturally(parts);  // So that two files agree, whatever the order of their columns.
  if (!parts.empty()) names_[kState] = std::move(parts);
}

void LogColumns::find_next_parts(std::span<const std::string> header, const Location& where) {
  std::vector<std::string> found;
  const std::string* lacking = nullptr;
  for (const std::string& part : names_[kState]) {
    const std::string key = heading_key(part);
    const std::array keys = {"next" + key, key + "next", "new" + key, key + '\''};
    const auto next = std::ranges::find_first_of(header, keys, {}, heading_key);
    if (next == header.end()) {
      lacking = &part;
    } else {
      found.push_back(*next);
    }
  }
  if (found.empty()) return;
  if (lacking != nullptr) {
    throw InputError(where,
                     fmt::format("there is a column {}, but none named {}", quote_excerpt(found[0]),
                                 quote_excerpt("next_" + *lacking)));
  }
  names_[kNextState] = std::move(found);
}

LogColumns LogColumns::of_table(const ColumnNames& names, InputFile& file) {
  std::string_view start = file.peek(kHeaderBytes);
  if (start.size() == kHeaderBytes) start = start.substr(0, start.find_last_of("\r\n"));
  LogColumns columns(names, {}, {});
  // The more names a header needs, the less a title can pass for one. So the fullest comes first.
  for (const int optional : {0, 1, 2}) {
    TableFormat format = columns.format();
    format.columns[kNextState].required |= optional < 1;
    format.columns[kState].required = optional < 2;
    if (optional > 0) format.bare_widths = {};
    TableLayout layout;
    try {
      Scanner lines(InputFile::from_text(file.name(), std::string(start)));
      layout = find_layout(lines, format);
    } catch (const InputError&) {
      continue;
    }
    columns = LogColumns(names, layout.header, {file.name(), layout.header_line});
    columns.needs_next_state_ = optional == 0;
    break;
  }
  return columns;
}

TableFormat LogColumns::format() const {
  TableFormat format{.columns = usual_columns(), .has_labels = true};
  if (names_.empty()) format.bare_widths = {4};
  format.columns[kNextState].required = needs_next_state_;
  for (const auto& [role, parts] : names_) {
    // A column that the user has named loses its usual role.
    for (const std::string& part : parts) {
      for (TableFormat::Column& column : std::span(format.columns).first(kRoles)) {
        if (column.required) continue;
        std::erase_if(column.names,
                      [&](auto name) { return heading_key(name) == heading_key(part); });
      }
    }
    format.columns[role] = {{parts[0]}};
    for (const std::string& part : std::span(parts).subspan(1)) format.columns.push_back({{part}});
  }
  return format;
}

std::vector<std::size_t> LogColumns::parts(Role role) const {
  std::vector<std::size_t> columns = {role};
  std::size_t column = kRoles;
  for (const auto& [owner, parts] : names_) {
    for (std::size_t part = 1; part < parts.size(); ++part, ++column) {
      if (owner == role) columns.push_back(column);
    }
  }
  return columns;
}

void sort_naturally(std::vector<std::string>& names) {
  std::ranges::sort(names, {}, [](const std::string& name) {
    const std::string key = heading_key(name);
    return std::tuple(key.substr(0, key.find_last_not_of("0123456789") + 1), key.size(), key, name);
  });
}

std::string tuple_name(std::span<const std::string> parts) {
  if (parts.size() == 1) return parts[0];
  std::string name = "(";
  for (const std::string& part : parts) {
    if (name.size() > 1) name += ", ";
    // Else ("a, b", "c") and ("a", "b, c") would be one name.
    const bool is_plain = part.starts_with('(') || part.find_first_of(",\"") == std::string::npos;
    name += is_plain ? part : table_cell(part, ',');
  }
  return name + ')';
}

}  // namespace wireloom::tabular
