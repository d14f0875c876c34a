#include "wireloom/route/pin_table.h"

#include <array>

#include "wireloom/route/steiner.h"

namespace wireloom::route {
namespace {

using chip::DieEdge;

// The side of `bounds` that most shapes are nearest to.
DieEdge nearest_side(std::span<const chip::Shape> shapes, const chip::Rect& bounds) {
  constexpr std::array kSides = {DieEdge::kTop, DieEdge::kBottom, DieEdge::kRight, DieEdge::kLeft};
  std::array<int, 4> votes = {};
  for (const auto& [layer, rect] : shapes) {
    const std::array gaps = {bounds.y1 - rect.y1, rect.y0 - bounds.y0, bounds.x1 - rect.x1,
                             rect.x0 - bounds.x0};
    ++votes[std::ranges::min_element(gaps) - gaps.begin()];
  }
  return kSides[std::ranges::max_element(votes) - votes.begin()];
}

// The highest layer of the shapes; one that leads out by `side` goes first.
std::optional<int> access_level(const chip::Library& library, std::span<const chip::Shape> shapes,
                                std::optional<DieEdge> side, int highest) {
  std::optional<std::tuple<bool, bool, int>> best;
  for (const chip::Shape& shape : shapes) {
    const chip::Layer& layer = library.layers[shape.layer];
    if (layer.level < 0) continue;
    const bool leads_out =
        side && layer.vertical == (side == DieEdge::kTop || side == DieEdge::kBottom);
    best =
        std::max(best, std::optional(std::tuple(layer.level <= highest, leads_out, layer.level)));
  }
  return best ? std::optional(std::get<2>(*best)) : std::nullopt;
}

// A shape that spans gcells is met at its outer end.
chip::Xy point_in(const chip::Rect& rect, std::optional<DieEdge> side, const LayerStack& stack) {
  chip::Xy point = rect.centre();
  if (std::max(rect.size().x, rect.size().y) < stack.grid.side) return point;
  if (side == DieEdge::kLeft) point.x = rect.x0;
  if (side == DieEdge::kBottom) point.y = rect.y0;
  if (side == DieEdge::kRight) point.x = rect.x1 - 1;
  if (side == DieEdge::kTop) point.y = rect.y1 - 1;
  return point;
}

// OpenROAD takes the gcell that holds most of the shapes' centres, which is nearly always that of
// the one in the middle.
chip::Xy middle_point(std::span<chip::Xy> points) {
  const auto middle = points.begin() + points.size() / 2;
  chip::Xy median;
  std::ranges::sort(points, {}, &chip::Xy::y);
  median.y = (middle->y + points[(points.size() - 1) / 2].y) / 2;
  std::ranges::sort(points);
  median.x = (middle->x + points[(points.size() - 1) / 2].x) / 2;
  return std::ranges::min(points, {}, [&](chip::Xy point) { return distance(point, median); });
}

// `bounds` are those of a macro, a pad or the die. A pin without shapes is met at `centre`.
Access access_to(const chip::Library& library, const LayerStack& stack,
                 std::span<const chip::Shape> shapes, const std::optional<chip::Rect>& bounds,
                 chip::Xy centre) {
  const auto side = bounds ? std::optional(nearest_side(shapes, *bounds)) : std::nullopt;
  const std::optional<int> level = access_level(library, shapes, side, stack.signal.highest);
  if (!level) return {centre, static_cast<std::uint8_t>(stack.signal.lowest)};
  std::vector<chip::Xy> points;
  for (const chip::Shape& shape : shapes) {
    if (shape.layer == stack.layers[*level].id) points.push_back(point_in(shape.rect, side, stack));
  }
  return {middle_point(points), static_cast<std::uint8_t>(*level), side};
}

}  // namespace

PinTable::PinTable(const chip::Chip& chip, const LayerStack& stack)
    : chip_(chip), stack_(stack), by_pin_(chip.library.pins.size() * kOrientations) {
  const chip::Library& library = chip.library;
  std::vector<bool> seen(library.masters.size());
  std::vector<chip::Shape> shapes;
  for (chip::InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (seen[chip.masters[id]]) continue;
    seen[chip.masters[id]] = true;
    const chip::Master& master = chip.master_of(id);
    const bool has_sides =
        is_routed_as_macro(library, chip.masters[id]) || master.kind == chip::MasterClass::kPad;
    for (std::size_t entry = master.first_pin * kOrientations;
         entry < master.end_pin * kOrientations; ++entry) {
      const chip::MasterPin& pin = library.pins[entry / kOrientations];
      if (pin.supply()) continue;
      const chip::Pose pose{{}, static_cast<Orientation>(entry % kOrientations)};
      const chip::Rect bounds = chip.rect(id, pose);
      shapes.clear();
      for (const chip::Shape& shape : library.shapes_of(pin))
        shapes.push_back({shape.layer, chip.placed(id, pose, shape.rect)});
      by_pin_[entry] =
          access_to(library, stack, shapes, has_sides ? std::optional(bounds) : std::nullopt,
                    bounds.centre() + turned(pin.offset, pose.orientation));
    }
  }
}

std::optional<Access> PinTable::port_access(const chip::PortPose& pose) const {
  if (!has_position(pose.status)) return std::nullopt;
  return access_to(chip_.library, stack_, pose.shapes, chip_.die, pose.centre);
}

}  // namespace wireloom::route
