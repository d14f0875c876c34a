#include "wireloom/place/macros/chip/packing.h"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "wireloom/base/random.h"
#include "wireloom/base/text.h"
#include "wireloom/chip/core_outline.h"

namespace wireloom::place {
namespace {

bool has_region(const Chip& chip, InstanceId id) {
  return chip.region_of(id) != chip::kNone || !chip.rules_of(id).regions.empty();
}

// A point far beyond a corner of the room, so that the nearest place is in the lowest free shelf.
Xy packing_target(const Rect& room, unsigned way) {
  const Xy size = room.size();
  const Xy beyond = (way & 4U) != 0 ? Xy{1000 * std::min(size.x, 100'000 * chip::kMicron), size.y}
                                    : Xy{size.x, 1000 * std::min(size.y, 100'000 * chip::kMicron)};
  return {(way & 1U) != 0 ? room.x1 + beyond.x : room.x0 - beyond.x,
          (way & 2U) != 0 ? room.y1 + beyond.y : room.y0 - beyond.y};
}

bool put_nearest(chip::MacroRoom& room, std::size_t macro, OrientationSet allowed, Xy target,
                 unsigned first) {
  for (unsigned index = 0; index < 8; ++index) {
    const auto o = static_cast<Orientation>(index ^ first);
    if (!allowed.has(o)) continue;
    if (const std::optional<Xy> corner = room.nearest(macro, o, target)) {
      room.put(macro, {*corner, o, Status::kPlaced});
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<OrientationSet> macro_orientations(const Chip& chip, std::span<const InstanceId> macros,
                                               bool flip) {
  std::vector<OrientationSet> sets;
  for (const InstanceId id : macros) {
    OrientationSet allowed = allowed_orientations(chip, id);
    if (const Orientation own = chip.poses[id].orientation; !flip && allowed.has(own))
      (allowed = {}).add(own);
    sets.push_back(allowed);
  }
  return sets;
}

std::optional<std::size_t> pack_macros(const Chip& chip, std::span<const InstanceId> macros,
                                       std::span<const OrientationSet> orientations,
                                       chip::MacroRoom& room) {
  std::vector<std::size_t> order(macros.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t macro) {
    const Xy size = chip.master_of(macros[macro]).size;
    return std::tuple(!has_region(chip, macros[macro]), -size.y, -size.x);
  });
  // A few macros in a tight core are a puzzle, and are cheap to try again.
  const std::size_t attempts = std::clamp<std::size_t>(2000 / (macros.size() + 1), 3, 200);
  constexpr std::size_t kPlainAttempts = 8;
  RandomStream random(macros.size());
  std::size_t stuck = 0;
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    const bool at_random = attempt >= kPlainAttempts;
    const bool turns = attempt > attempts / 2;
    const unsigned way = attempt % 2 * 4 + attempt / 2 % 4;
    room.lift_all();
    const auto failed = std::ranges::find_if_not(order, [&](std::size_t macro) {
      const auto own = static_cast<unsigned>(chip.poses[macros[macro]].orientation);
      return put_nearest(
          room, macro, orientations[macro],
          packing_target(room.bounds(), at_random && attempt % 3 == 0 ? random.below(8) : way),
          at_random ? own ^ random.below(turns ? 8 : 4) : own);
    });
    if (failed == order.end()) return std::nullopt;
    stuck = *failed;
    if (attempt > 0) std::rotate(order.begin(), failed, failed + 1);
  }
  return stuck;
}

std::string explain_misfit(const Chip& chip, const Poses& poses, std::span<const InstanceId> macros,
                           std::span<const OrientationSet> orientations, std::size_t stuck) {
  const chip::MacroWishes bare{.snap = chip::Snap::kGrid};
  const chip::MacroRoom room(chip, poses, macros, bare);
  double free_um2 = 0;
  for (const Rect& rect : complement(room.bounds(), room.obstacles())) free_um2 += rect.area_um2();
  // Two neighbours share the halo between them.
  double needed_um2 = 0;
  for (std::size_t macro = 0; macro < macros.size(); ++macro) {
    const chip::MacroRoom::Form& form = room.form(macro, Orientation::kN);
    needed_um2 += (form.size + form.keep.size()).half().area_um2();
  }
  const Size size = chip::size_um(chip.master_of(macros[stuck]).size);
  const Size core = chip::size_um(room.bounds().size());
  std::string text = fmt::format(
      "there is no room for macro {} ({:g} x {:g}) in the core ({:g} x {:g}); with their halos and "
      "channels the macros need {:.6g} square microns, and {:.6g} are free",
      quote_excerpt(chip.plain_name(macros[stuck])), size.width, size.height, core.width,
      core.height, needed_um2, free_um2);

  using Waiver = std::pair<std::string_view, std::function<void(Chip&, Poses&)>>;
  const std::vector<Waiver> waivers = {
      {"the channel", [](Chip& copy, Poses&) { copy.channel.reset(); }},
      {"the halos",
       [](Chip& copy, Poses&) {
         for (auto& [id, rules] : copy.rules) rules.macro_halo = rules.cell_halo = {};
       }},
      {"the fences",
       [](Chip& copy, Poses&) {
         for (chip::Region& region : copy.regions) region.kind = chip::Region::Kind::kGuide;
       }},
      {"the blockages and keep-outs",
       [](Chip& copy, Poses&) {
         std::erase_if(copy.blockages, [](const chip::Blockage& one) {
           return one.kind != chip::Blockage::Kind::kOutsideDie;
         });
       }},
      {"what is fixed", [](Chip&, Poses& at) { std::ranges::fill(at.instances, Pose{}); }},
  };
  for (const auto& [rule, waive] : waivers) {
    Chip copy = chip;
    Poses at = poses;
    waive(copy, at);
    chip::MacroRoom freer(copy, at, macros, bare);
    if (!pack_macros(copy, macros, orientations, freer))
      return fmt::format("{}; they would fit without {}", text, rule);
  }
  return text;
}

}  // namespace wireloom::place
