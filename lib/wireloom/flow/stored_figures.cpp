#include "wireloom/flow/stored_figures.h"

#include <fmt/format.h>

#include "wireloom/base/json_records.h"

namespace wireloom::flow {

Json read_stored_figures(InputFile file, std::string_view tool,
                         std::span<const std::string_view> keys, int latest_version) {
  Json figures;
  for_each_json_record(file, [&](const Json& entry, const Location& where) {
    if (!figures.is_null()) throw InputError(where, "the baseline holds more than one run");
    const auto require = [&](std::string_view key) {
      if (entry[key].number()) return;
      throw InputError(where,
                       fmt::format("'{}' is missing: make the baseline with {} --json", key, tool));
    };
    require("format_version");
    std::ranges::for_each(keys, require);
    if (*entry["format_version"].number() > latest_version)
      throw InputError(where, "the baseline was written by a later version of Wireloom");
    figures = entry;
  });
  if (figures.is_null()) throw InputError({file.name()}, "the baseline is empty");
  return figures;
}

void require_same(cost::Comparison& result, std::string_view what, const std::string& was,
                  const std::string& is) {
  if (was != is)
    result.failures.push_back(fmt::format("'{}' is {}, but was {} in the baseline", what, is, was));
}

}  // namespace wireloom::flow
