#include "wireloom/convert/nodes.h"

#include "wireloom/base/unique_names.h"

namespace wireloom::convert {
namespace {

enum class Role : std::uint8_t { kLeftOut, kPort, kPortPerPin, kMacro, kCell };

class NodeMaker {
 public:
  NodeMaker(const Chip& chip, const Rect& canvas) : chip_(chip), canvas_(canvas) {
    nodes_.origin = canvas.low();
    nodes_.design.settings.canvas_um = size_um(canvas.size());
    nodes_.design.settings.origin = {to_um(canvas.low()), chip.units_per_um};
    nodes_.of_instance.assign(chip.instance_count(), kNoNode);
    names_.take("__metadata__");
  }

  Nodes make() {
    assign_roles();
    add_ports();
    number_pins();
    for (const Role role : {Role::kMacro, Role::kCell}) {
      for (std::uint32_t id = 0; id < roles_.size(); ++id) {
        if (roles_[id] == role) add_instance(id);
      }
    }
    placement().resize(netlist().node_count());
    return std::move(nodes_);
  }

 private:
  Netlist& netlist() { return nodes_.design.netlist; }
  Placement& placement() { return nodes_.design.placement; }

  [[nodiscard]] Role role_of(std::uint32_t id, bool connected) const {
    const Status status = chip_.poses[id].status;
    switch (chip_.master_of(id).kind) {
      case MasterClass::kMacro:
      case MasterClass::kSoftMacro: return Role::kMacro;
      case MasterClass::kTerminal: return Role::kPort;
      case MasterClass::kCover: return Role::kPortPerPin;
      case MasterClass::kPad:
        return status != Status::kUnplaced && overlap(chip_.rect(id, chip_.poses[id]), canvas_)
                   ? Role::kMacro
                   : Role::kPortPerPin;
      // A fixed filler stays, so that no cell is placed on it.
      case MasterClass::kFiller:
        return connected || is_fixed(status) ? Role::kCell : Role::kLeftOut;
      default: return Role::kCell;
    }
  }

  void assign_roles() {
    std::vector<std::uint8_t> connected(chip_.instance_count(), 0);
    for (const Connection c : chip_.nets.connections) {
      if (!c.is_port()) connected[c.instance] = 1;
    }
    for (std::uint32_t id = 0; id < connected.size(); ++id)
      roles_.push_back(role_of(id, connected[id] != 0));
    nodes_.fillers_left_out = std::count(roles_.begin(), roles_.end(), Role::kLeftOut);
  }

  std::string_view unique(std::string_view wanted) {
    const std::string_view name = names_.take(wanted);
    if (name.size() != wanted.size()) nodes_.renamed.add(name);
    return name;
  }

  std::string_view instance_name(std::uint32_t id) {
    return chip_.style.plain(chip_.instance_names[id], scratch_);
  }

  NodeId add_port(std::string_view name, std::optional<Xy> position) {
    real_positions_.push_back(position);
    return netlist().add_node(unique(name), NodeKind::kPort);
  }

  void add_ports() {
    for (std::uint32_t id = 0; id < chip_.ports.size(); ++id) {
      add_port(chip_.style.plain(chip_.port_names[id], scratch_), chip_.poses.ports[id].position());
    }
    for (std::uint32_t id = 0; id < roles_.size(); ++id) {
      if (roles_[id] != Role::kPort) continue;
      const bool placed = chip_.poses[id].status != Status::kUnplaced;
      nodes_.of_instance[id] =
          add_port(instance_name(id),
                   placed ? std::optional(chip_.rect(id, chip_.poses[id]).centre()) : std::nullopt);
    }
    for (const Connection c : chip_.nets.connections) {
      if (!c.is_port() && roles_[c.instance] == Role::kPortPerPin)
        nodes_.of_pad_pin[{c.instance, c.pin}] = kNoNode;
    }
    for (auto& [key, node] : nodes_.of_pad_pin) {
      node = add_port(
          fmt::format("{}/{}", instance_name(key.first), chip_.library.pin_names[key.second]),
          chip_.position({key.first, key.second}, chip_.poses));
    }
    place_ports();
  }

  void place_ports() {
    const Size canvas = nodes_.design.settings.canvas_um;
    const double unplaced =
        std::count(real_positions_.begin(), real_positions_.end(), std::nullopt);
    placement().resize(real_positions_.size());
    nodes_.port_offset_um.resize(real_positions_.size());
    double spread = 0;
    for (NodeId node = 0; node < real_positions_.size(); ++node) {
      Point& at = placement().centre_um[node];
      if (real_positions_[node]) {
        const Point real = to_um(*real_positions_[node] - nodes_.origin);
        at = {std::clamp(real.x, 0.0, canvas.width), std::clamp(real.y, 0.0, canvas.height)};
        nodes_.port_offset_um[node] = rounded(real - at);
      } else {
        at = rounded(around_edge({0, 0, canvas.width, canvas.height}, (++spread - 0.5) / unplaced));
      }
      placement().fixed[node] = 1;
      netlist().side[node] = nearest_side(at, canvas);
    }
  }

  void number_pins() {
    nodes_.pin_step.resize(chip_.library.pins.size());
    for (const chip::Master& master : chip_.library.masters) {
      std::uint32_t step = 0;
      for (std::uint32_t pin = master.first_pin; pin < master.end_pin; ++pin) {
        if (!chip_.library.pins[pin].supply()) nodes_.pin_step[pin] = ++step;
      }
    }
  }

  void add_instance(std::uint32_t id) {
    const Pose& pose = chip_.poses[id];
    const chip::Master& master = chip_.master_of(id);
    const bool macro = roles_[id] == Role::kMacro;
    std::string_view name = instance_name(id);
    // The netlist tells soft from hard by the name alone.
    const bool soft_name = macro && name.starts_with(kSoftMacroPrefix);
    const bool soft = soft_name && master.kind == MasterClass::kSoftMacro;
    if (soft_name && !soft) {
      name = scratch_ = fmt::format("_{}", name);
      nodes_.renamed.add(name);
    }
    const NodeKind kind = soft    ? NodeKind::kSoftMacro
                          : macro ? NodeKind::kHardMacro
                                  : NodeKind::kCell;
    const NodeId node =
        netlist().add_node(unique(name), kind, size_um(turned_size(master.size, pose.orientation)),
                           chip_.library.master_name(chip_.masters[id]));
    nodes_.of_instance[id] = node;
    placement().resize(node + 1);
    if (pose.status != Status::kUnplaced)
      placement().centre_um[node] = to_um(chip_.rect(id, pose).centre() - nodes_.origin);
    placement().orientation[node] = flips_of(pose.orientation);
    if (macro && is_quarter_turn(pose.orientation)) ++nodes_.design.settings.origin->turned_macros;
    placement().fixed[node] = is_fixed(pose.status) || master.kind == MasterClass::kPad ? 1 : 0;
    for (std::uint32_t pin = master.first_pin; macro && pin < master.end_pin; ++pin) {
      if (chip_.library.pins[pin].supply()) continue;
      const Xy offset = turned(chip_.library.pins[pin].offset, drawn_as(pose.orientation));
      netlist().add_pin(
          unique(fmt::format("{}/{}", netlist().name[node], chip_.library.pin_names[pin])), node,
          soft ? Point{} : to_um(offset));
    }
  }

  const Chip& chip_;
  Rect canvas_;
  Nodes nodes_;
  std::vector<Role> roles_;
  std::vector<std::optional<Xy>> real_positions_;  // By port node.
  UniqueNames names_;
  std::string scratch_;
};

}  // namespace

NodeId Nodes::at(Connection connection) const {
  if (connection.is_port()) return connection.pin;
  const NodeId node = of_instance[connection.instance];
  if (node == kNoNode) return of_pad_pin.at({connection.instance, connection.pin});
  return is_macro(design.netlist.kind[node]) ? node + pin_step[connection.pin] : node;
}

Nodes make_nodes(const Chip& chip, const Rect& canvas) { return NodeMaker(chip, canvas).make(); }

Point around_edge(const Box& box, double share) {
  const auto [width, height] = box.size();
  const double half = width + height;
  const double along = share * 2 * half;
  if (along < width) return {box.x0 + along, box.y0};
  if (along < half) return {box.x1, box.y0 + (along - width)};
  if (along < half + width) return {box.x1 - (along - half), box.y1};
  return {box.x0, box.y1 - (along - half - width)};
}

}  // namespace wireloom::convert
