#include "wireloom/place/macros/chip/arrays.h"

#include <map>

#include "wireloom/chip/rect_index.h"
#include "wireloom/place/macros/chip/assignment.h"

namespace wireloom::place {
namespace {

std::vector<Length> slot_starts(Length low, Length high, Length pitch, Length seam) {
  const Length count = (high - low) / pitch;
  const Length before = std::clamp<Length>(chip::floor_div(seam - low, pitch), 0, count);
  std::vector<Length> starts;
  starts.reserve(count);
  for (Length i = 0; i < count; ++i)
    starts.push_back(i < before ? low + i * pitch : high - (count - i) * pitch);
  return starts;
}

}  // namespace

void form_arrays(const MacroLegaliser& legaliser, std::size_t least, Xy seam, MacroPoses& poses) {
  constexpr double kMostPairs =
      1e6;  // Of a macro and a slot. Beyond that the macros are small enough to need no array.
  std::map<Xy, std::vector<std::size_t>> alike;
  for (std::size_t macro = 0; macro < poses.size(); ++macro) {
    if (!legaliser.has_region(macro))
      alike[legaliser.claim(macro, poses[macro]).size()].push_back(macro);
  }
  std::vector<std::pair<Xy, std::vector<std::size_t>>> sets(alike.begin(), alike.end());
  std::erase_if(sets, [&](const auto& set) { return set.second.size() < least; });
  std::ranges::stable_sort(
      sets, {}, [](const auto& set) { return -set.first.area_um2() * set.second.size(); });
  std::vector<Rect> taken = legaliser.obstacles();
  for (const auto& [size, members] : sets) {
    const Rect range = legaliser.slot_range(members[0], poses[members[0]].orientation);
    const Xy pitch = legaliser.slot_size(members[0], poses[members[0]].orientation);
    if (range.area_um2() / pitch.area_um2() * members.size() > kMostPairs) continue;
    const chip::RectIndex others(taken);
    std::vector<Rect> slots;
    for (const Length y : slot_starts(range.y0, range.y1, pitch.y, seam.y)) {
      for (const Length x : slot_starts(range.x0, range.x1, pitch.x, seam.x)) {
        if (!others.overlaps(Rect::at({x, y}, size))) slots.push_back(Rect::at({x, y}, size));
      }
    }
    if (slots.size() < members.size()) continue;
    std::vector<Point> wanted;
    for (const std::size_t macro : members)
      wanted.push_back(to_um(legaliser.claim(macro, poses[macro]).centre()));
    const std::vector<std::size_t> slot_of =
        assign_columns(members.size(), slots.size(), [&](std::size_t i, std::size_t slot) {
          const Point off = to_um(slots[slot].centre()) - wanted[i];
          return off.x * off.x + off.y * off.y;
        });
    for (std::size_t i = 0; i < members.size(); ++i) {
      poses[members[i]] =
          legaliser.centred(members[i], poses[members[i]].orientation, slots[slot_of[i]].centre());
      taken.push_back(slots[slot_of[i]]);
    }
  }
}

}  // namespace wireloom::place
