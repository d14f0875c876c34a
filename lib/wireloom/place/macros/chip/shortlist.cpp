#include "wireloom/place/macros/chip/shortlist.h"

#include <numeric>

#include "wireloom/netlist/grid.h"

namespace wireloom::place {

std::vector<float> Shortlist::cover_of(const MacroPoses& macros) const {
  const Rect& bounds = legaliser_.bounds();
  const Grid grid(chip::size_um(bounds.size()), {24, 24});
  std::vector<float> cover(grid.cells());
  for (std::size_t macro = 0; macro < macros.size(); ++macro) {
    grid.for_each_covered(to_um(legaliser_.claim(macro, macros[macro]).moved(Xy{} - bounds.low())),
                          [&](int bin, double share) { cover[bin] += static_cast<float>(share); });
  }
  const float total = std::accumulate(cover.begin(), cover.end(), 1e-9F);
  for (float& share : cover) share /= total;
  return cover;
}

void Shortlist::add(const MacroCandidate& candidate) {
  // The same shape as a cheaper one counts as this much dearer: about twice the clusters' error.
  constexpr double kCostOfLikeness = 0.08;
  const auto cost_of = [](const Entry& entry) { return entry.candidate.cost; };
  if (std::ranges::any_of(
          entries_, [&](const Entry& entry) { return entry.candidate.macros == candidate.macros; }))
    return;
  entries_.insert(std::ranges::upper_bound(entries_, candidate.cost, {}, cost_of),
                  {candidate, cover_of(candidate.macros)});
  if (entries_.size() <= size_) return;
  std::vector<double> costs(entries_.size());
  for (std::size_t i = 1; i < entries_.size(); ++i) {
    float shared = 0;
    for (const Entry& cheaper : std::span(entries_).first(i)) {
      shared = std::max(shared, std::inner_product(cheaper.cover.begin(), cheaper.cover.end(),
                                                   entries_[i].cover.begin(), 0.0F, std::plus(),
                                                   std::ranges::min));
    }
    // The power lets floorplans that share two thirds of their area pass for different.
    costs[i] = cost_of(entries_[i]) * (1 + kCostOfLikeness * std::pow(shared, 6));
  }
  entries_.erase(entries_.begin() + (std::ranges::max_element(costs) - costs.begin()));
}

std::vector<MacroCandidate> Shortlist::take() {
  std::vector<MacroCandidate> candidates;
  candidates.reserve(entries_.size());
  for (Entry& entry : entries_) candidates.push_back(std::move(entry.candidate));
  return candidates;
}

}  // namespace wireloom::place
