#include "wireloom/cost/baseline.h"

#include <fmt/format.h>

#include <array>

#include <algorithm>
#include <filesystem>
#include "wireloom/base/json_records.h"
#include "wireloom/base/text.h"

namespace wireloom::cost {
namespace {

constexpr std::array<std::string_view, 4> kTerms = {"wirelength_cost", "density_cost",
                                                    "congestion_cost", "proxy_cost"};
constexpr std::array<std::string_view, 5> kFaults = {"overlaps", "outside", "blocked", "unplaced",
                                                     "violations"};

bool is_same_path(const std::string& a, const std::string& b) {
  std::error_code ignored;
  const auto normal = [&](const std::string& path) {
    return std::filesystem::absolute(path, ignored).lexically_normal();
  };
  return normal(a) == normal(b);
}

void check_comparable(const Json& before, const Json& now, std::vector<std::string>& failures) {
  if (before["netlist_hash"] != now["netlist_hash"]) {
    failures.emplace_back("the baseline is of another netlist");
    return;
  }
  for (const std::string& key : now["settings"].keys()) {
    const Json was = before["settings"][key];
    const Json is = now["settings"][key];
    if (was == is) continue;
    failures.push_back(fmt::format("the setting '{}' is {}, but was {} in the baseline", key,
                                   quote_excerpt(is.dump()), quote_excerpt(was.dump())));
  }
  if (before["fixed_hash"] != now["fixed_hash"]) {
    failures.emplace_back("the ports and fixed nodes are not where they were in the baseline");
  }
  if (now["missing_rows"] != Json(0) && before["missing_hash"] != now["missing_hash"]) {
    failures.push_back(
        fmt::format("{} of its nodes have no row, unlike in the baseline: is the file cut off?",
                    now["missing_rows"].dump()));
  }
}

}  // namespace

Baseline::Baseline(InputFile file) : name_(file.name()) {
  for_each_json_record(file, [&](const Json& entry, const Location& where) { add(entry, where); });
}

void Baseline::add(const Json& entry, const Location& where) {
  const auto require = [&](std::string_view key, bool present) {
    if (present) return;
    throw InputError(where,
                     fmt::format("'{}' is missing: make the baseline with plc-cost --json", key));
  };
  require("format_version", entry["format_version"].number().has_value());
  if (*entry["format_version"].number() > kScorecardVersion) {
    throw InputError(where, "the baseline was written by a later version of Wireloom");
  }
  for (const std::string_view key : kTerms) require(key, entry[key].number().has_value());
  for (const std::string_view key : kFaults) require(key, entry[key].number().has_value());
  entries_.push_back(entry);
}

Comparison Baseline::compare(const Scorecard& card, Tolerance tolerance) const {
  Comparison result;
  const Json now = to_json(card);
  std::vector<const Json*> matches;
  for (const Json& entry : entries_) {
    if (entries_.size() == 1 ||
        is_same_path(entry["placement"].text().value_or(""), card.placement))
      matches.push_back(&entry);
  }
  if (matches.size() != 1) {
    result.failures.push_back(
        entries_.empty()
            ? fmt::format("the baseline {} is empty", printable(name_))
            : fmt::format("the baseline {} has {} entries for this placement; it needs one",
                          printable(name_), matches.size()));
    return result;
  }
  const Json& before = *matches[0];
  check_comparable(before, now, result.failures);
  if (!result.failures.empty()) return result;

  for (const std::string_view key : kTerms) {
    const double was = *before[key].number();
    const double is = *now[key].number();
    result.changes.push_back(
        fmt::format("{:<15} {:.6f} -> {:.6f}  {:+.6f}{}", key, was, is, is - was,
                    was > 0 ? fmt::format(" ({:+.2f}%)", 100 * (is / was - 1)) : ""));
  }
  // Breaking the rules is the easiest way to a lower cost.
  const auto forbid_rise = [&](std::string_view key) {
    const std::optional<double> count = before[key].number();
    if (!count || *now[key].number() <= *count + kToleranceUm) return;
    result.failures.push_back(
        fmt::format("'{}' rose from {} to {}", key, before[key].dump(), now[key].dump()));
  };
  std::ranges::for_each(kFaults, forbid_rise);
  for (const char* key : {"cells_outside", "overlap_area", "outside_distance", "blocked_area"})
    forbid_rise(key);
  constexpr double kRounding = 1e-12;
  const double was = *before["proxy_cost"].number();
  const double rise = card.cost.proxy(card.weights) - was;
  const double allowed = tolerance.amount * (tolerance.relative ? was : 1);
  if (rise > allowed + kRounding) {
    result.failures.push_back(fmt::format(
        "regression: the proxy cost rose by {:.6g}, and the tolerance is {:.6g}", rise, allowed));
  }
  return result;
}

}  // namespace wireloom::cost
