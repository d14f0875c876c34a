#include "wireloom/convert/figures.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"

namespace wireloom::convert {
namespace {

struct PinPlace {
  std::optional<Point> at;
  bool port;
};

template <typename Pin, typename Locate>
void add_net(Figures& figures, std::span<const Pin> pins, double weight, Locate locate) {
  ++figures.nets;
  figures.net_pins += pins.size();
  figures.largest_net = std::max(figures.largest_net, pins.size());
  figures.weight_sum += weight;
  std::optional<Box> box;
  for (const Pin pin : pins) {
    if (!figures.wirelength_um) return;
    const PinPlace place = locate(pin);
    if (place.at) {
      const Box point = Box::around(*place.at, {});
      box = hull(box.value_or(point), point);
    } else if (!place.port) {
      figures.wirelength_um.reset();
    }
  }
  if (box && figures.wirelength_um)
    *figures.wirelength_um += weight * (box->size().width + box->size().height);
}

}  // namespace

Figures measure(const Chip& chip, const Poses& poses, const Rect& canvas) {
  Figures figures;
  figures.canvas_um = size_um(canvas.size());
  figures.nodes.ports = chip.ports.size();
  double covered = 0;
  for (std::uint32_t id = 0; id < chip.instance_count(); ++id) {
    const chip::Master& master = chip.master_of(id);
    const double area = master.size.area_um2();
    if (is_block(master.kind)) {
      const bool soft = master.kind == MasterClass::kSoftMacro &&
                        chip.instance_names[id].starts_with(kSoftMacroPrefix);
      ++(soft ? figures.nodes.soft_macros : figures.nodes.hard_macros);
      (soft ? figures.nodes.soft_macro_pins : figures.nodes.hard_macro_pins) +=
          chip.library.signal_pin_count(chip.masters[id]);
      figures.macro_area_um2 += area;
    } else if (is_cell(master.kind)) {
      ++figures.nodes.cells;
      figures.cell_area_um2 += area;
    } else {
      figures.nodes.ports += master.kind == MasterClass::kTerminal ? 1 : 0;
      continue;
    }
    covered += is_fixed(poses[id].status)
                   ? intersection(chip.rect(id, poses[id]), canvas).area_um2()
                   : area;
  }
  figures.utilization = covered / figures.canvas_um.area();
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    add_net(figures, chip.nets[net], chip.nets.weight[net], [&](Connection c) {
      const bool port = c.is_port() || chip.master_of(c.instance).kind == MasterClass::kTerminal;
      const std::optional<Xy> at = chip.position(c, poses);
      return PinPlace{at ? std::optional(to_um(*at)) : std::nullopt, port};
    });
  }
  return figures;
}

Figures measure(const Design& design) {
  const Netlist& netlist = design.netlist;
  Figures figures;
  figures.nodes = count_nodes(netlist);
  figures.canvas_um = design.settings.canvas_um;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    (is_macro(netlist.kind[node]) ? figures.macro_area_um2 : figures.cell_area_um2) +=
        netlist.size_um[node].area();
  }
  figures.utilization = total_area_um2(netlist) / figures.canvas_um.area();
  for (NetId net = 0; net < netlist.net_count(); ++net) {
    add_net(figures, netlist.net(net), netlist.net_weight[net], [&](NodeId node) {
      const Point at = position_um(netlist, design.placement, node);
      return PinPlace{std::isnan(at.x) ? std::nullopt : std::optional(at),
                      netlist.kind[node] == NodeKind::kPort};
    });
  }
  return figures;
}

void add_to_json(const Figures& figures, Json& object) {
  const NodeCounts& nodes = figures.nodes;
  const Json wirelength = figures.wirelength_um ? Json(*figures.wirelength_um) : Json();
  object.set("ports", nodes.ports)
      .set("hard_macros", nodes.hard_macros)
      .set("soft_macros", nodes.soft_macros)
      .set("macro_pins", nodes.hard_macro_pins + nodes.soft_macro_pins)
      .set("std_cells", nodes.cells)
      .set("nets", figures.nets)
      .set("net_pins", figures.net_pins)
      .set("largest_net", figures.largest_net)
      .set("weight_sum", figures.weight_sum)
      .set("hpwl", wirelength)
      .set("canvas", Json::array({figures.canvas_um.width, figures.canvas_um.height}))
      .set("macro_area", figures.macro_area_um2)
      .set("cell_area", figures.cell_area_um2)
      .set("utilization", figures.utilization);
}

std::string describe(const Figures& figures) {
  const NodeCounts& nodes = figures.nodes;
  std::string text = counted(nodes.hard_macros, "macro") + ", ";
  if (nodes.soft_macros > 0) text += counted(nodes.soft_macros, "soft macro") + ", ";
  text += fmt::format("{}, {}, {} with {}; canvas {:.10g} x {:.10g}, {:.1f}% used",
                      counted(nodes.cells, "cell"), counted(nodes.ports, "port"),
                      counted(figures.nets, "net"), counted(figures.net_pins, "pin"),
                      figures.canvas_um.width, figures.canvas_um.height, 100 * figures.utilization);
  if (figures.wirelength_um) text += fmt::format("; wirelength {:.3f}", *figures.wirelength_um);
  return text;
}

}  // namespace wireloom::convert
