#include "wireloom/snn/network/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::snn {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = equals_ignoring_case(a.substr(i, 1), b.substr(j, 1));
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

Json parse_setting_value(std::string_view text) {
  try {
    return Json::parse(text, {}, kMaxNetworkValues);
  } catch (const InputError&) {
    return text;
  }
}

/// The entries of a list that `step` names: all, those of that name, or the one at that index.
std::vector<Json*> select_entries(std::span<Json> list, std::string_view step) {
  std::vector<Json*> found;
  std::vector<std::string> names;
  for (Json& entry : list) {
    const std::optional<std::string> name = entry["name"].text();
    if (name) names.push_back(*name);
    if (step == "*" || name == step) found.push_back(&entry);
  }
  if (!found.empty()) return found;
  const std::optional<std::size_t> index = parse_number<std::size_t>(step);
  if (!index) throw UsageError(unknown_word("name", step, names));
  if (*index < list.size()) return {&list[*index]};
  throw UsageError(
      fmt::format("there is no entry {} in a list of {}, counted from 0", *index, list.size()));
}

/// `key` is what `node` is called, for the error.
void assign(Json& node, std::string_view key, std::span<const std::string_view> path,
            const Json& value) {
  if (path.empty()) {
    node = value;
  } else if (node.kind() == Json::Kind::kList) {
    for (Json* entry : select_entries(node.list(), path[0])) {
      assign(*entry, path[0], path.subspan(1), value);
    }
  } else if (node.kind() == Json::Kind::kObject) {
    assign(node.member(path[0]), path[0], path.subspan(1), value);
  } else {
    throw UsageError(fmt::format("{} is a single value, which has no {}", quote_excerpt(key),
                                 quote_excerpt(path[0])));
  }
}

/// A variable may be set by its name alone, and a misspelt one must not become a new one.
void resolve_variable(const Json& root, std::vector<std::string_view>& path) {
  const Json& variables = root["variables"];
  if (path.size() == 1 && variables.find(path[0]) != nullptr)
    path.insert(path.begin(), "variables");
  if (path.size() < 2 || path[0] != "variables" || variables.find(path[1]) != nullptr) return;
  throw UsageError(unknown_word("variable", path[1], variables.keys()));
}

}  // namespace

Json parse_document(InputFile& file) {
  constexpr std::size_t kMaxBytes = std::size_t{256} << 20U;
  std::string text;
  std::string piece(std::size_t{1} << 16U, '\0');
  while (const std::size_t count = file.read(piece)) {
    text.append(piece, 0, count);
    if (text.size() > kMaxBytes) {
      throw InputError({file.name()}, "larger than 256 MiB; put synapses in an edge list");
    }
  }
  if (trim(text).empty()) throw InputError({file.name()}, "is empty; expected a network in JSON");
  return Json::parse(text, {file.name(), 1}, kMaxNetworkValues);
}

void apply_setting(Json& root, std::string_view setting) {
  try {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) throw UsageError("expected PATH=VALUE");
    std::string dotted(trim(setting.substr(0, equals)));
    std::erase(dotted, ']');
    std::ranges::replace(dotted, '[', '.');
    std::vector<std::string_view> path = split(dotted, '.');
    if (path.size() > Json::kMaxDepth || std::ranges::count(path, std::string_view()) > 0) {
      throw UsageError("expected a path such as populations.E.size");
    }
    resolve_variable(root, path);
    assign(root, "", path, parse_setting_value(setting.substr(equals + 1)));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--set {}: {}", printable(setting), error.what()));
  }
}

std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& known) {
  constexpr std::size_t kCompared = 64;
  constexpr std::size_t kListed = 16;
  std::string message = fmt::format("unknown {} {}", what, quote_excerpt(word));
  const std::string* nearest = nullptr;
  std::size_t least = std::min(word.size(), kCompared) / 2 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance =
        edit_distance(word.substr(0, kCompared), std::string_view(candidate).substr(0, kCompared));
    if (distance >= least) continue;
    least = distance;
    nearest = &candidate;
  }
  if (nearest != nullptr) return message + "; did you mean " + quote_excerpt(*nearest) + "?";
  if (known.empty()) return message;
  const std::span<const std::string> first(known.data(), std::min(known.size(), kListed));
  return message + "; known are " + printable(list_some(first, known.size()));
}

}  // namespace wireloom::snn
