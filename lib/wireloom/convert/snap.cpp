#include "wireloom/convert/snap.h"

#include <fmt/format.h>

#include <tuple>

#include "wireloom/base/text.h"
#include "wireloom/convert/lattice.h"
#include "wireloom/convert/nodes.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::convert {
namespace {

using formats::Chip;
using formats::tidy;

// The permitted positions around `wanted`, `reach` on either side, or it alone if it is one.
std::vector<double> stops_near(double wanted, const AxisSnap& snap, bool mirrored, int reach) {
  if (snap.pitch_um <= 0) return {tidy(wanted)};
  const double nearest = snap.nearest_um(wanted, mirrored);
  const double below = nearest > wanted ? nearest - snap.pitch_um : nearest;
  if (reach == 1 && std::abs(nearest - wanted) < 1e-7) return {tidy(nearest)};
  std::vector<double> stops;
  for (int step = 1 - reach; step <= reach; ++step)
    stops.push_back(tidy(below + step * snap.pitch_um));
  return stops;
}

std::string describe(const Box& box) {
  return fmt::format("({} {}) ({} {})", tidy(box.x0), tidy(box.y0), tidy(box.x1), tidy(box.y1));
}

class Snapper {
 public:
  Snapper(Chip& chip, std::span<const std::uint32_t> macros, std::span<const std::uint32_t> moved,
          Snap snap)
      : chip_(chip),
        core_(chip.core_um()),
        grid_(core_.size(), {kBins, kBins}),
        bins_(grid_.cells()),
        // Under one database unit, so the check is exact; without units, as lenient as plc-cost.
        tolerance_um_(chip.units_per_um > 0 ? 0.25 / chip.units_per_um : 1e-4),
        fine_{finest_pitch_um(chip)} {
    const Lattice sites = site_lattice(chip);
    double reach = 0;
    for (const std::uint32_t id : moved) {
      Lattice lattice = snap == Snap::kTracks  ? track_lattice(chip, id)
                        : snap == Snap::kSites ? sites
                                               : Lattice{};
      if (lattice.x.pitch_um <= 0) lattice.x = fine_;
      if (lattice.y.pitch_um <= 0) lattice.y = fine_;
      reach = std::max({reach, lattice.x.pitch_um, lattice.y.pitch_um});
      movers_.push_back({id, chip.instances[id].pose.corner_um, lattice});
    }
    for (const std::uint32_t id : macros) {
      for_each_bin(with_halo(id).grown(reach + kFineReach * fine_.pitch_um),
                   [&](auto& bin) { bin.push_back(id); });
    }
    std::vector<bool> moves(chip.instances.size(), false);
    for (const std::uint32_t id : moved) moves[id] = true;
    for (const formats::ChipBlockage& blockage : chip.blockages) {
      const bool stays = !blockage.instance || !moves[*blockage.instance];
      if (blockage.hard && stays) blockages_.push_back(blockage.box_um);
    }
  }

  SnapResult run() {
    for (const Mover& mover : movers_) {
      corner(mover) = tidy(
          Point{fine_.nearest_um(mover.wanted.x, false), fine_.nearest_um(mover.wanted.y, false)});
    }
    for (const Mover& mover : movers_) {
      if (fault(mover.id)) try_lattice(mover, {fine_, fine_}, kFineReach);
    }
    // A macro that snaps away from its neighbour makes room for that one in the next round.
    std::vector<Mover> left = movers_;
    for (int round = 0; round < kMaxRounds; ++round) {
      if (std::erase_if(
              left, [&](const Mover& mover) { return try_lattice(mover, mover.lattice, 1); }) == 0)
        break;
    }
    SnapResult result;
    for (const Mover& mover : left) {
      if (!try_lattice(mover, {fine_, mover.lattice.y}, 1))
        try_lattice(mover, {mover.lattice.x, fine_}, 1);
      result.off_lattice += fault(mover.id) ? 0 : 1;
    }
    for (const Mover& mover : movers_) {
      if (const auto text = fault(mover.id))
        result.violations.push_back(fmt::format("macro {} {}", named(mover.id), *text));
    }
    return result;
  }

 private:
  static constexpr int kBins = 32;
  static constexpr int kFineReach = 3;
  static constexpr int kMaxRounds = 100;

  struct Mover {
    std::uint32_t id;
    Point wanted;
    Lattice lattice;
  };

  Point& corner(const Mover& mover) { return chip_.instances[mover.id].pose.corner_um; }

  [[nodiscard]] Box with_halo(std::uint32_t id) const {
    const auto halo = chip_.halos.find(id);
    return halo == chip_.halos.end()
               ? chip_.box_um(id)
               : halo->second.around(chip_.box_um(id), chip_.instances[id].pose.orientation);
  }

  [[nodiscard]] std::string named(std::uint32_t id) const {
    return fmt::format("'{}' at {}", printable(chip_.instance_names[id]),
                       describe(chip_.box_um(id)));
  }

  template <typename Visit>
  void for_each_bin(const Box& box, Visit visit) {
    grid_.for_each_covered(formats::relative_to({core_.x0, core_.y0}, box),
                           [&](int cell, double) { visit(bins_[cell]); });
  }

  std::optional<std::string> fault(std::uint32_t id) {
    const Box box = chip_.box_um(id);
    const auto holds = [&](const Box& outer) { return contains(outer.grown(tolerance_um_), box); };
    if (!holds(core_)) return fmt::format("leaves the core {}", describe(core_));
    if (const auto entry = chip_.fence_of.find(id); entry != chip_.fence_of.end()) {
      const Fence& fence = chip_.fences[entry->second];
      if (std::none_of(fence.boxes_um.begin(), fence.boxes_um.end(), holds))
        return fmt::format("leaves its region {}", quote_excerpt(fence.name));
    }
    for (const Box& blockage : blockages_) {
      if (overlap(box, blockage, tolerance_um_))
        return fmt::format("lies on the blockage {}", describe(blockage));
    }
    const Box halo = with_halo(id);
    std::optional<std::string> found;
    for_each_bin(halo, [&](const std::vector<std::uint32_t>& bin) {
      for (auto other = bin.begin(); other != bin.end() && !found; ++other) {
        if (*other == id) continue;
        const Box theirs = chip_.box_um(*other);
        if (!overlap(halo, theirs, tolerance_um_) &&
            !overlap(box, with_halo(*other), tolerance_um_))
          continue;
        found = fmt::format(
            "{} {}",
            overlap(box, theirs, tolerance_um_) ? "overlaps" : "is closer than a halo allows to",
            named(*other));
      }
    });
    return found;
  }

  // Moves the macro to the nearest legal point of the lattice, if there is one.
  bool try_lattice(const Mover& mover, const Lattice& lattice, int reach) {
    const Orientation orientation = netlist_orientation(chip_.instances[mover.id].pose.orientation);
    std::vector<Point> spots;
    for (const double x : stops_near(mover.wanted.x, lattice.x, mirrors_x(orientation), reach)) {
      for (const double y : stops_near(mover.wanted.y, lattice.y, mirrors_y(orientation), reach))
        spots.push_back({x, y});
    }
    const auto rank = [&](Point spot) {
      return std::tuple(std::abs(spot.x - mover.wanted.x) + std::abs(spot.y - mover.wanted.y),
                        spot.x, spot.y);
    };
    std::sort(spots.begin(), spots.end(), [&](Point a, Point b) { return rank(a) < rank(b); });
    const Point before = corner(mover);
    for (const Point spot : spots) {
      corner(mover) = spot;
      if (!fault(mover.id)) return true;
    }
    corner(mover) = before;
    return false;
  }

  Chip& chip_;
  Box core_;
  Grid grid_;
  std::vector<std::vector<std::uint32_t>> bins_;
  double tolerance_um_;
  AxisSnap fine_;
  std::vector<Mover> movers_;
  std::vector<Box> blockages_;
};

}  // namespace

SnapResult snap_macros(Chip& chip, std::span<const std::uint32_t> macros,
                       std::span<const std::uint32_t> moved, Snap snap) {
  return Snapper(chip, macros, moved, snap).run();
}

}  // namespace wireloom::convert
