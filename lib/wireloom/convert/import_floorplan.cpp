#include "wireloom/chip/lattice.h"
#include "wireloom/convert/import.h"

namespace wireloom::convert {
namespace {

std::optional<AxisSnap> on_canvas(const chip::AxisLattice& lattice, Length origin) {
  if (lattice.pitch <= 0) return std::nullopt;
  return AxisSnap{to_um(lattice.pitch),
                  to_um(chip::floor_mod(lattice.offset - origin, lattice.pitch)),
                  to_um(chip::floor_mod(lattice.mirrored_offset - origin, lattice.pitch))};
}

// What the master's symmetry allows, as flips of the way in which the instance is drawn, and the
// way in which it lies already.
OrientationSet allowed_flips(const Chip& chip, InstanceId id) {
  const Orientation real = chip.poses[id].orientation;
  chip::Symmetry symmetry = chip.master_of(id).symmetry;
  // A quarter turn swaps the axes about which the master may be mirrored.
  if (is_quarter_turn(real)) std::swap(symmetry.x, symmetry.y);
  OrientationSet allowed{static_cast<std::uint8_t>(symmetry.orientations().bits & 0xFU)};
  allowed.add(flips_of(real));
  return allowed;
}

void add_macro_rules(const Chip& chip, const Nodes& nodes, Floorplan& plan) {
  const Netlist& netlist = nodes.design.netlist;
  std::vector<std::uint32_t> fence_of(chip.regions.size(), chip::kNone);
  for (std::uint32_t index = 0; index < chip.regions.size(); ++index) {
    const chip::Region& region = chip.regions[index];
    if (region.kind == chip::Region::Kind::kGuide) continue;
    fence_of[index] = plan.fences.size();
    Fence& fence = plan.fences.emplace_back(Fence{region.name, {}});
    for (const Rect& rect : region.rects)
      fence.boxes_um.push_back(to_um(rect.moved(Xy{} - nodes.origin)));
  }
  std::vector<bool> has_macro(chip.regions.size());
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const NodeId node = nodes.of_instance[id];
    if (node == kNoNode || netlist.kind[node] != NodeKind::kHardMacro) continue;
    const Orientation drawn = drawn_as(chip.poses[id].orientation);
    const auto lattice = [&](bool along_x) {
      return usual_snap(chip) == chip::Snap::kTracks
                 ? track_lattice(chip, chip.masters[id], drawn, along_x)
                 : site_lattice(chip, along_x);
    };
    MacroRule rule{.pattern = literal_glob(netlist.name[node]),
                   .orientations = allowed_flips(chip, id),
                   .snap_x = on_canvas(lattice(true), nodes.origin.x),
                   .snap_y = on_canvas(lattice(false), nodes.origin.y)};
    if (const chip::Halo& halo = chip.rules_of(id).macro_halo; halo != chip::Halo{}) {
      const Box box = to_um(halo.around({}, drawn));
      rule.halo = Halo{-box.x0, -box.y0, box.x1, box.y1};
    }
    if (const std::uint32_t region = chip.region_of(id);
        region != chip::kNone && fence_of[region] != chip::kNone) {
      rule.fence = fence_of[region];
      has_macro[region] = true;
    }
    plan.rules.push_back(std::move(rule));
  }
  // The file's fences let others in. One that holds no macro can at least keep all of them out.
  for (std::uint32_t index = 0; index < chip.regions.size(); ++index) {
    if (chip.regions[index].kind != chip::Region::Kind::kFence || has_macro[index]) continue;
    for (const Box& box : plan.fences[fence_of[index]].boxes_um)
      plan.keep_outs.push_back({box, true});
  }
}

void add_pin_nets(const Chip& chip, const Import& import, Floorplan& plan) {
  const Nodes& nodes = import.nodes;
  const Netlist& netlist = nodes.design.netlist;
  std::vector<NodeId> listed_as(netlist.node_count());
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPin) continue;
    listed_as[node] = plan.node_names.size();
    plan.node_names.push_back(netlist.name[node]);
  }
  plan.nets.node.reserve(chip.nets.connections.size());
  plan.nets.offset_um.reserve(chip.nets.connections.size());
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    if (import.nets.dropped[net] != 0) continue;
    for (const Connection c : chip.nets[net]) {
      const NodeId node = netlist.owner[nodes.at(c)];
      Xy offset;
      if (netlist.kind[node] != NodeKind::kPort) {
        offset =
            turned(chip.library.pins[c.pin].offset, drawn_as(chip.poses[c.instance].orientation));
      } else if (const std::optional<Xy> real = chip.position(c, chip.poses)) {
        offset = *real - nodes.origin - from_um(nodes.design.placement.centre_um[node]);
      }
      plan.nets.add_pin(listed_as[node], to_um(offset));
    }
    plan.nets.end_net(chip.nets.weight[net]);
  }
}

}  // namespace

std::vector<Row> rows_on_canvas(const Chip& chip, Xy origin) {
  std::vector<Row> rows;
  rows.reserve(chip.rows.size());
  for (const chip::Row& row : chip.rows)
    rows.push_back({to_um(row.origin - origin), size_um(row.site_size), to_um(row.step), row.sites,
                    row.orientation});
  return rows;
}

Floorplan make_floorplan(const Chip& chip, const Import& import) {
  const Nodes& nodes = import.nodes;
  const Xy origin = nodes.origin;
  Floorplan plan;
  plan.canvas_um = nodes.design.settings.canvas_um;
  plan.origin_um = to_um(origin);
  plan.units_per_um = chip.units_per_um;
  plan.manufacturing_grid_um = chip.units_per_um > 0 ? to_um(chip.grid()) : 0;
  plan.rows = rows_on_canvas(chip, origin);
  for (const chip::Tracks& tracks : chip.tracks) {
    plan.tracks.push_back({std::string(chip.library.layer_names[tracks.layer]), tracks.vertical,
                           to_um(tracks.start - (tracks.vertical ? origin.x : origin.y)),
                           to_um(tracks.step), tracks.count});
  }
  for (NodeId node = 0; node < nodes.port_offset_um.size(); ++node) {
    if (!nodes.port_offset_um[node]) plan.unplaced_ports.push_back(nodes.design.netlist.name[node]);
  }
  add_macro_rules(chip, nodes, plan);
  add_pin_nets(chip, import, plan);
  return plan;
}

}  // namespace wireloom::convert
