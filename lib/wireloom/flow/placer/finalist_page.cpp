#include "wireloom/flow/placer/finalist_page.h"

#include "wireloom/view/chip_scene.h"
#include "wireloom/view/page.h"

namespace wireloom::flow {
namespace {

std::vector<std::pair<std::string, std::string>> figures_of(const Forecast& forecast,
                                                            double best_cost) {
  std::vector<std::pair<std::string, std::string>> figures{
      {"cost, with timing, ports and straps",
       fmt::format("{:.3f}", best_cost > 0 ? forecast.cost / best_cost : 1)},
      {"forecast half perimeters, without buffers", fmt::format("{:.0f} µm", forecast.hpwl_um)}};
  if (forecast.routing) {
    figures.emplace_back("forecast demand", fmt::format("{:.0f}", forecast.routing->demand));
    figures.emplace_back("forecast overflow", fmt::format("{:.0f}", forecast.routing->overflow));
  }
  if (forecast.timing) {
    figures.emplace_back("forecast worst slack", fmt::format("{:.3f} ns", forecast.timing->wns_ns));
    figures.emplace_back("forecast TNS", fmt::format("{:.2f} ns", forecast.timing->tns_ns));
  }
  return figures;
}

}  // namespace

void write_finalist_page(OutputFile& out, const Chip& chip, std::span<const Finalist> finalists,
                         std::span<const std::string> titles) {
  std::vector<view::Scene> scenes;
  scenes.reserve(finalists.size());
  for (const Finalist& finalist : finalists) {
    view::Scene& scene =
        scenes.emplace_back(view::make_scene(titles[scenes.size()], chip, finalist.poses));
    // A forecast's cells are not in rows, which is no fault.
    scene.violations.clear();
    scene.at_fault.assign(scene.at_fault.size(), false);
    scene.figures.clear();
    if (finalist.forecast)
      scene.figures =
          figures_of(*finalist.forecast, finalists[0].forecast.value_or(Forecast{}).cost);
  }
  write_html(out, scenes, {}, view::Heat::kNone);
}

}  // namespace wireloom::flow
