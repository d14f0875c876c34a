#include "wireloom/snn/dtb/run_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/text.h"
#include "wireloom/snn/network/time_grid.h"

namespace wireloom::snn::dtb {
namespace {

constexpr int kSettingsVersion = 1;
constexpr std::uint64_t kMaxSettingsBytes = 1 << 28;

}  // namespace

std::string encode_run_settings(const Blueprint& blueprint) {
  Json populations = Json::array();
  std::uint64_t seed = 1;
  for (const Blueprint::Population& population : blueprint.populations) {
    const auto& model = dynamic_cast<const PopulationModel&>(*population.model);
    seed = model.context.seed;
    Json values;
    for (const auto& [name, value] : model.beyond_properties()) values.set(name, value);
    if (values.is_null()) continue;
    // By neurons, since blocks cut populations and reading may rebase their ids.
    populations.push(Json::object({{"first", model.first}, {"size", model.size}, {"set", values}}));
  }
  if (populations.list().empty() && blueprint.dt_ms == 1 && seed == 1) return "";
  return Json::object({{"version", kSettingsVersion},
                       {"delta_t", blueprint.dt_ms},
                       {"seed", seed},
                       {"populations", populations}})
      .dump();
}

RunSettings::RunSettings(const NpzReader& first_block) : file_(first_block.name()) {
  if (!first_block.has(kRunSettingsArray)) return;
  NpyArray array = first_block.open(kRunSettingsArray);
  if (array.type() != NpyType{'u', 1} || array.size() > kMaxSettingsBytes) {
    fail("expected up to 256 MiB of uint8");
  }
  std::string text(array.size(), '\0');
  array.read_raw(text.data(), text.size());
  settings_ = Json::parse(text, {file_});
  if (settings_["version"] != Json(kSettingsVersion)) fail("it needs a later release of Wireloom");
}

double RunSettings::dt_ms() const {
  const double dt_ms = settings_["delta_t"].number().value_or(1);
  if (dt_ms < 0.001 || !TimeGrid::is_whole_tics(dt_ms)) fail("delta_t is no multiple of 0.001");
  return dt_ms;
}

void RunSettings::apply(Tables& tables) const {
  for (const Json& entry : settings_["populations"].list()) {
    const std::uint64_t first = entry["first"].whole().value_or(0);
    const std::uint64_t end = first + entry["size"].whole().value_or(0);
    auto population = std::ranges::lower_bound(tables.populations, first, {},
                                               [](const auto& model) { return model->first; });
    for (; population != tables.populations.end() && (*population)->first < end; ++population) {
      for (const auto& [name, value] : entry["set"].members()) {
        const std::optional<double> number = value.number();
        if (!number) fail(printable(name) + " is no number");
        const std::string fault = (*population)->set(name, *number);
        if (!fault.empty()) fail(fault);
      }
    }
  }
}

void RunSettings::fail(std::string_view message) const {
  throw InputError({file_}, fmt::format("{}: {}", kRunSettingsArray, message));
}

}  // namespace wireloom::snn::dtb
