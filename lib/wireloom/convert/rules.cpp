#include "wireloom/convert/rules.h"

#include "wireloom/base/text.h"

namespace wireloom::convert {
namespace {

class RuleAdder {
 public:
  RuleAdder(Chip& chip, const Floorplan& floorplan)
      : chip_(chip),
        floorplan_(floorplan),
        origin_(floorplan.canvas_um || floorplan.origin_um != Point{}
                    ? from_um(bounded(floorplan.origin_um))
                    : chip.core().low()),
        first_region_(chip.regions.size()) {}

  void add_areas() {
    if (floorplan_.channel_um) chip_.channel = length(*floorplan_.channel_um);
    for (const KeepOut& keep_out : floorplan_.keep_outs) {
      using Kind = chip::Blockage::Kind;
      chip_.blockages.push_back(
          {on_die(keep_out.box_um), keep_out.macros_only ? Kind::kMacrosOnly : Kind::kHard});
    }
    for (const Fence& fence : floorplan_.fences) {
      chip::Region& region = chip_.regions.emplace_back(chip::Region{fence.name, {}});
      for (const Box& box : fence.boxes_um) region.rects.push_back(on_die(box));
    }
  }

  // The file sees a macro that lies turned by a quarter as if it were drawn so.
  void add(InstanceId id, const MacroConstraints& given, const MacroConstraints& usual) {
    Pose& pose = chip_.poses[id];
    const Orientation drawn = drawn_as(pose.orientation);
    if (given.halo != Halo{}) {
      const Rect halo = turned(Rect{-length(given.halo.left_um), -length(given.halo.bottom_um),
                                    length(given.halo.right_um), length(given.halo.top_um)},
                               inverse(drawn));
      chip_.rules[id].add_halo({-halo.x0, -halo.y0, halo.x1, halo.y1}, false);
    }
    if (given.snap_x != usual.snap_x) chip_.rules[id].snap_x = lattice(given.snap_x, origin_.x);
    if (given.snap_y != usual.snap_y) chip_.rules[id].snap_y = lattice(given.snap_y, origin_.y);
    if (given.orientations != usual.orientations || given.snap_x != usual.snap_x ||
        given.snap_y != usual.snap_y) {
      OrientationSet allowed;
      for (unsigned flips = 0; flips < 4; ++flips) {
        if (given.orientations.has(flipped(Orientation::kN, flips)))
          allowed.add(flipped(drawn, flips));
        if (given.orientations != usual.orientations &&
            given.orientations.has(flipped(Orientation::kW, flips)))
          allowed.add(flipped(Orientation::kW, flips));
      }
      chip_.rules[id].orientations = allowed;
    }
    if (given.fence) chip_.rules[id].regions.push_back(first_region_ + *given.fence);
    if (!given.fixed || pose.status == Status::kCover) return;
    if (pose.status == Status::kUnplaced && *given.fixed)
      throw InputError({floorplan_.file}, quote_excerpt(chip_.plain_name(id)) +
                                              " is to stay fixed, but has no position");
    if (pose.status != Status::kUnplaced)
      pose.status = *given.fixed ? Status::kFixed : Status::kPlaced;
  }

 private:
  static Length length(double um) {
    return from_um(std::clamp(um, -chip::kMaxLengthUm, chip::kMaxLengthUm));
  }
  static Point bounded(Point um) { return {to_um(length(um.x)), to_um(length(um.y))}; }

  [[nodiscard]] Rect on_die(const Box& box) const {
    return Rect{length(box.x0), length(box.y0), length(box.x1), length(box.y1)}.moved(origin_);
  }

  static chip::AxisLattice lattice(const AxisSnap& snap, Length origin) {
    return {length(snap.pitch_um), origin + length(snap.offset_um),
            origin + length(snap.mirrored_offset_um)};
  }

  Chip& chip_;
  const Floorplan& floorplan_;
  Xy origin_;
  std::uint32_t first_region_;
};

}  // namespace

void add_rules(Chip& chip, const Floorplan& floorplan, Monitor& monitor) {
  // The first node is no macro, and so shows what holds without a rule.
  Netlist macros;
  macros.add_node("", NodeKind::kPort);
  std::vector<InstanceId> instances;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (!is_block(chip.master_of(id).kind)) continue;
    macros.add_node(chip.plain_name(id), NodeKind::kHardMacro, {},
                    chip.library.master_name(chip.masters[id]));
    instances.push_back(id);
  }
  Floorplan rules_alone = floorplan;
  rules_alone.unplaced_ports = {};
  rules_alone.manufacturing_grid_um = 0;
  const NodeRules rules = resolve_rules(rules_alone, macros, monitor);
  RuleAdder adder(chip, floorplan);
  adder.add_areas();
  for (NodeId node = 1; node < macros.node_count(); ++node)
    adder.add(instances[node - 1], rules[node], rules[0]);
}

}  // namespace wireloom::convert
