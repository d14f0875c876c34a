#include "wireloom/route/hot_spots.h"

#include <fmt/format.h>

#include "wireloom/base/tally.h"
#include "wireloom/route/planar.h"

namespace wireloom::route {
namespace {

// A region is at most this many gcells from its worst place, so that it still names a place when
// half of the die overflows.
constexpr int kSpotRadius = 12;
// The worst place is judged over this many gcells to each side.
constexpr int kPeakRadius = 2;
// A macro within this many gcells is beside it.
constexpr int kMacroReach = 3;

template <typename Visit>
void for_each_gcell(GcellBox box, const Visit& visit) {
  for (std::uint16_t y = box.low.y; y <= box.high.y; ++y) {
    for (std::uint16_t x = box.low.x; x <= box.high.x; ++x) visit(Gcell{x, y});
  }
}

chip::Length gap(const chip::Rect& a, const chip::Rect& b) {
  const chip::Xy common = intersection(a, b).size();
  return std::max(-common.x, -common.y);
}

class SpotFinder {
 public:
  SpotFinder(const Router& router, const chip::Poses& poses, const Result& result)
      : router_(router), grid_(router.grid()), poses_(poses), result_(result) {
    const Congestion& congestion = result.congestion;
    excess_.resize(congestion.demand.size());
    for (std::size_t edge = 0; edge < excess_.size(); ++edge)
      excess_[edge] = std::max(congestion.demand[edge] - congestion.capacity[edge], 0.0F);
  }

  // Takes the region around the worst place that is left.
  std::optional<HotSpot> next() {
    const std::optional<Gcell> peak = worst_place();
    if (!peak) return std::nullopt;
    HotSpot spot;
    GcellBox box = {*peak, *peak};
    const GcellBox reach = grid_.grown(box, kSpotRadius);
    for_each_gcell(reach, [&](Gcell cell) {
      for (const Way way : {0, 1}) {
        const float excess = excess_[edge_from(grid_, cell, way)];
        if (excess == 0) continue;
        spot.overflow[way] += excess;
        box.extend(cell);
        box.extend(neighbour(cell, way));
      }
    });
    spot.rect = grid_.rect(box);
    spot.share_unavailable = share_unavailable(intersection(box, reach), spot.is_vertical());
    find_macros(spot);
    find_nets(intersection(box, reach), spot);
    for_each_gcell(reach, [&](Gcell cell) {
      for (const Way way : {0, 1}) excess_[edge_from(grid_, cell, way)] = 0;
    });
    return spot;
  }

 private:
  [[nodiscard]] float excess_at(std::uint32_t index) const {
    return excess_[Grid::edge(index, false)] + excess_[Grid::edge(index, true)];
  }

  [[nodiscard]] std::optional<Gcell> worst_place() const {
    std::optional<Gcell> worst;
    float most = 0;
    for (std::uint32_t index = 0; index < grid_.size(); ++index) {
      if (excess_at(index) == 0) continue;
      const Gcell cell = grid_.cell(index);
      float sum = 0;
      for_each_gcell(grid_.grown({cell, cell}, kPeakRadius),
                     [&](Gcell near) { sum += excess_at(grid_.index(near)); });
      if (sum > most) worst = cell;
      most = std::max(most, sum);
    }
    return worst;
  }

  [[nodiscard]] double share_unavailable(GcellBox box, bool vertical) const {
    const LayerStack& stack = router_.stack();
    double tracks = 0;
    double capacity = 0;
    for_each_gcell(box, [&](Gcell cell) {
      capacity += result_.congestion.capacity[Grid::edge(grid_.index(cell), vertical)];
      for (int level = stack.signal.lowest; level <= stack.signal.highest; ++level) {
        if (stack.layers[level].vertical == vertical)
          tracks += track_count(grid_, stack.layers[level], cell);
      }
    });
    return tracks > 0 ? std::max(1 - capacity / tracks, 0.0) : 1;
  }

  void find_macros(HotSpot& spot) const {
    const chip::Chip& chip = router_.chip();
    const auto gap_to = [&](chip::InstanceId id) {
      return gap(chip.rect(id, poses_[id]), spot.rect);
    };
    for (chip::InstanceId id = 0; id < chip.instance_count(); ++id) {
      if (is_routed_as_macro(chip.library, chip.masters[id]) && has_position(poses_[id].status) &&
          gap_to(id) <= kMacroReach * grid_.side)
        spot.macros.push_back(id);
    }
    std::ranges::stable_sort(spot.macros, {}, gap_to);
  }

  // The overflowing edges in the box that the net crosses.
  [[nodiscard]] int crossings(NetId net, GcellBox box) const {
    const std::span<const RouteNode> nodes = (*result_.routes)[net];
    int count = 0;
    for (const RouteNode& node : nodes) {
      const GcellBox wire = GcellBox::around(node.cell, nodes[node.parent].cell);
      if (wire.low == wire.high || !meet(wire, box)) continue;
      for_each_gcell(intersection(wire, box), [&](Gcell cell) {
        if (cell != wire.high && excess_[Grid::edge(grid_.index(cell), wire.width() == 0)] > 0)
          ++count;
      });
    }
    return count;
  }

  void find_nets(GcellBox box, HotSpot& spot) const {
    const chip::Nets& nets = router_.chip().nets;
    std::vector<std::pair<int, NetId>> found;
    for (NetId net = 0; net < nets.count(); ++net) {
      int weight = result_.routes ? crossings(net, box) : 1;
      if (weight == 0) continue;
      std::optional<chip::Rect> around;
      bool ends_here = false;
      for (const chip::Connection end : nets[net]) {
        const std::optional<Access> access = router_.pins().access(end, poses_);
        if (!access) continue;
        const chip::Rect cell = grid_.rect(grid_.cell_at(access->point));
        extend(around, cell);
        ends_here |= overlap(cell, spot.rect);
      }
      if (!result_.routes) {
        if (!around || !overlap(*around, spot.rect)) continue;
        const chip::Xy common = intersection(*around, spot.rect).size();
        weight = (common.x + common.y) / grid_.side;
      }
      found.emplace_back(-weight, net);
      spot.passing_nets += ends_here ? 0 : 1;
    }
    std::ranges::sort(found);
    for (const auto& [weight, net] : found) spot.nets.push_back(net);
  }

  const Router& router_;
  const Grid& grid_;
  const chip::Poses& poses_;
  const Result& result_;
  std::vector<float> excess_;  // By edge, where no region has taken it yet.
};

}  // namespace

std::vector<HotSpot> hot_spots(const Router& router, const chip::Poses& poses, const Result& result,
                               std::size_t most) {
  std::vector<HotSpot> spots;
  if (result.totals.overflow == 0) return spots;
  SpotFinder finder(router, poses, result);
  while (spots.size() < most) {
    std::optional<HotSpot> spot = finder.next();
    if (!spot) break;
    spots.push_back(std::move(*spot));
  }
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::total_overflow);
  return spots;
}

std::string describe(const chip::Chip& chip, const HotSpot& spot) {
  Tally macros;
  for (const chip::InstanceId id : spot.macros) macros.add(chip.plain_name(id));
  Tally nets;
  for (const NetId net : spot.nets) nets.add(chip.style.plain(chip.nets.name[net]));
  return fmt::format(
      "{} um: overflow {:.6g}, mostly {}, where {:.0f}% of those tracks are blocked or held back; "
      "{}; {}, {} of them only passing through: {}",
      describe(spot.rect), spot.total_overflow(), spot.is_vertical() ? "vertical" : "horizontal",
      100 * spot.share_unavailable,
      spot.macros.empty() ? "no macro is near" : "beside " + macros.names(),
      counted(spot.nets.size(), "net"), spot.passing_nets, nets.names());
}

}  // namespace wireloom::route
