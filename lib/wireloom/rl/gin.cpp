#include "wireloom/rl/gin.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "wireloom/base/numbers.h"
#include "wireloom/base/scanner.h"

namespace wireloom::rl {
namespace {

// Limits and switches of machinery that we do without.
constexpr auto kNeedless = std::to_array<std::string_view>(
    {"allow_variable_length_episodes", "check_numerics", "debug_summaries", "enable_timeout",
     "max_episodes_per_model", "max_num_edges", "max_num_nodes", "shuffle_buffer_episode_len",
     "summarize_grads_and_vars", "use_model_tpu", "write_summaries_task_threshold"});

// Their learning_rate and node_order are not those of training.
constexpr auto kOtherOwners =
    std::to_array<std::string_view>({"get_dreamplace_params", "CoordinateDescentPlacer"});

constexpr auto kFlagsInstead = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"blockages", "--blockages"},
     {"cd_finetune", "rl-eval --cd-finetune"},
     {"congestion_smooth_range", "--smooth"},
     {"global_seed", "--global-seed"},
     {"horizontal_routes_per_micron", "--routes"},
     {"vertical_routes_per_micron", "--routes"},
     {"macro_horizontal_routing_allocation", "--macro-routes"},
     {"macro_vertical_routing_allocation", "--macro-routes"},
     {"node_order_file", "--node-order-file"}});

// A Python literal as a flag would give it: 'fd' is fd, and 1_000 and 1e3 are 1000.
std::string plain_value(std::string_view literal) {
  if (literal.size() >= 2 && (literal[0] == '\'' || literal[0] == '"') &&
      literal.back() == literal[0]) {
    return std::string(literal.substr(1, literal.size() - 2));
  }
  std::string digits(literal);
  std::erase(digits, '_');
  const std::optional<double> number = parse_number<double>(digits);
  return number ? fmt::format("{}", *number) : std::string(literal);
}

[[noreturn]] void refuse(std::string_view name) {
  const auto* instead = std::ranges::find(kFlagsInstead, name, [](auto row) { return row.first; });
  throw UsageError(fmt::format("cannot honour the gin binding {}; {}", quote_excerpt(name),
                               instead == kFlagsInstead.end()
                                   ? "wireloom-rl(7) lists ours"
                                   : fmt::format("use {}", instead->second)));
}

}  // namespace

std::optional<NamedValue> parse_gin_binding(std::string_view binding) {
  const std::size_t equals = binding.find('=');
  const std::string_view target = trim(binding.substr(0, equals));
  const std::size_t dot = target.rfind('.');
  if (equals == std::string_view::npos || dot == std::string_view::npos) {
    throw UsageError("expected a binding such as train.num_epochs=4, found " +
                     quote_excerpt(binding));
  }
  const std::string_view name = target.substr(dot + 1);
  if (std::ranges::count(kNeedless, name) > 0) return std::nullopt;
  for (const std::string_view owner : kOtherOwners) {
    if (target.substr(0, dot).ends_with(owner)) refuse(target);
  }

  NamedValue value{std::string(name == "init_learning_rate" ? "learning_rate" : name),
                   plain_value(trim(binding.substr(equals + 1)))};
  std::ranges::replace(value.name, '_', '-');
  TrainSettings settings;
  Limits limits;
  const std::vector<Setting> known = settings_of(settings, limits);
  if (std::ranges::count(known, value.name, &Setting::name) == 0) refuse(name);
  assign(known, {&value, 1});
  return value;
}

std::vector<NamedValue> read_gin_file(InputFile file) {
  Scanner scanner(std::move(file));
  std::vector<NamedValue> values;
  while (scanner.next_line()) {
    const std::string_view line = trim(scanner.line().substr(0, scanner.line().find('#')));
    if (line.empty() || line.starts_with("import ") || line.starts_with("from ")) continue;
    try {
      const std::optional<NamedValue> value = parse_gin_binding(line);
      if (!value) continue;
      std::erase_if(values, [&](const NamedValue& earlier) { return earlier.name == value->name; });
      values.push_back(*value);
    } catch (const UsageError& error) {
      scanner.fail(error.what());
    }
  }
  return values;
}

}  // namespace wireloom::rl
