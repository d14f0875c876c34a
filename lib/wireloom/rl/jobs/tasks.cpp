#include "wireloom/rl/jobs/tasks.h"

#include "wireloom/base/text.h"
#include "wireloom/cost/physical_rules.h"
#include "wireloom/cost/scorecard.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/group/constraints.h"
#include "wireloom/rl/gin.h"

namespace wireloom::rl {
namespace {

struct StartScore {
  cost::Cost cost;
  bool legal;
};

// Nothing if a macro has no position, since the cost would leave it out.
std::optional<StartScore> score_start(const Task& task) {
  const auto& [netlist, placement, settings] = task.design;
  cost::Legality legality = cost::check_legality(netlist, placement, settings);
  if (legality.unplaced.count > 0) return std::nullopt;
  if (task.rules.floorplan) {
    cost::PhysicalRules(*task.rules.floorplan, netlist, settings.canvas_um)
        .check(placement, settings, legality);
  }
  return StartScore{cost::evaluate(task.design), legality.legal()};
}

}  // namespace

std::vector<Task> load_tasks(const TaskSources& sources, std::vector<NamedValue>& given,
                             Monitor& monitor) {
  const auto& [netlists, placements, settings, floorplan, spacing_um] = sources;
  if (netlists.empty()) throw UsageError("--netlist-file is required");
  if (!placements.empty() && placements.size() != netlists.size()) {
    throw UsageError(fmt::format("give --init-placement for each of the {} or for none",
                                 counted(netlists.size(), "netlist")));
  }
  const MacroBindings bindings = take_macro_bindings(given);
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < netlists.size(); ++i) {
    formats::DesignSource source{netlists[i], {}, settings};
    if (!placements.empty() && !placements[i].empty()) source.plc = placements[i];
    if (!settings.blockages) source.flags.blockages = bindings.blockages;
    Design design = formats::load_design(source, monitor);
    for (const std::string& names : bindings.fixed_names) group::fix_macros_matching(design, names);
    tasks.emplace_back(std::move(design), netlists[i],
                       MacroRules{floorplan, spacing_um.value_or(bindings.spacing_um)}, monitor);
  }
  return tasks;
}

void check_rules(Rules actual, std::span<const NamedValue> given) {
  Rules wanted = actual;
  const std::vector<Setting> asked = settings_of(wanted);
  for (const NamedValue& value : given) {
    if (std::ranges::find(asked, value.name, &Setting::name) != asked.end()) {
      assign(asked, {&value, 1});
    }
  }
  if (actual.policy == PolicyKind::kSmall) wanted.cell_placer = actual.cell_placer;
  const std::vector<Setting> found = settings_of(actual);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (asked[i].get() == found[i].get()) continue;
    throw UsageError(fmt::format("--{} is {}, but the policy was trained with {}", found[i].name,
                                 asked[i].get(), found[i].get()));
  }
}

void write_placement(OutputFile out, const Task& task, const Finished& finished,
                     std::uint64_t train_step) {
  Design design = task.design;
  design.placement = placement_of(design, finished.poses);
  const cost::Cost& cost = finished.after;
  formats::write_plc(
      out, design,
      {.source = task.name,
       .figures = {{cost.wirelength_um, cost.wirelength, cost.density, cost.congestion}},
       .comments = {fmt::format("Train step : {}", train_step)}});
  out.commit();
}

Json figures_of(const Task& task, const Finished& finished, const cost::Weights& weights) {
  Json figures = cost::to_json(finished.after, weights);
  figures.set("before_finishing", cost::to_json(finished.before, weights));
  if (const std::optional<StartScore> start = score_start(task))
    figures.set("start", cost::to_json(start->cost, weights));
  return figures;
}

std::string describe(const Task& task, const Finished& finished, const cost::Weights& weights) {
  std::string line =
      fmt::format("proxy cost {}; before finishing {:.4f}", cost::describe(finished.after, weights),
                  finished.before.proxy(weights));
  const std::optional<StartScore> start = score_start(task);
  if (!start) return line;
  const double given = start->cost.proxy(weights);
  const double found = finished.after.proxy(weights);
  return fmt::format("{}; the start{} costs {:.4f}, {}", line,
                     start->legal ? "" : ", which is not legal,", given,
                     given < found   ? "so the start is lower"
                     : found < given ? "so this placement is lower"
                                     : "the same");
}

}  // namespace wireloom::rl
