#include "wireloom/formats/stated_rules.h"

#include "wireloom/formats/floorplan_file.h"

namespace wireloom::formats {
namespace {

double checked_length(std::string_view what, double um) {
  if (um >= 0 && um <= kMaxMagnitude) return um;
  throw UsageError(fmt::format("the {} must be from 0 to {:g} microns", what, kMaxMagnitude));
}

Box checked_box(std::string_view flag, const Box& box) {
  if (box.x0 < box.x1 && box.y0 < box.y1 && contains(Box{}.grown(kMaxMagnitude), box)) return box;
  throw UsageError(fmt::format("{}: give the lower left corner first, then the upper right", flag));
}

}  // namespace

Floorplan floorplan_of(const StatedRules& rules, Monitor& monitor) {
  Floorplan plan;
  plan.file = "the command line";
  if (rules.file) plan = read_floorplan(InputFile(*rules.file, monitor), FloorplanNets::kSkip);
  if (rules.channel_um) plan.channel_um = checked_length("channel", *rules.channel_um);
  if (rules.halo_um) {
    const double um = checked_length("halo", *rules.halo_um);
    plan.rules.push_back({.pattern = "*", .halo = Halo{um, um, um, um}});
  }
  for (const std::string& pattern : rules.fixed)
    plan.rules.push_back({.pattern = pattern, .fixed = true});
  for (const Box& box : rules.keep_outs)
    plan.keep_outs.push_back({checked_box("--keep-out", box), true});
  for (const auto& [pattern, box] : rules.fences) {
    plan.rules.push_back({.pattern = pattern, .fence = plan.fences.size()});
    plan.fences.push_back({pattern, {checked_box("--fence", box)}});
  }
  return plan;
}

}  // namespace wireloom::formats
