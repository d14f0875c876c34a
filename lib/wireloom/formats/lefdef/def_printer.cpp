#include "wireloom/formats/lefdef/def_printer.h"

#include <fmt/format.h>

#include <array>

namespace wireloom::formats {
namespace {

std::string_view status_word(Status status) {
  return status == Status::kPlaced ? "PLACED" : status == Status::kCover ? "COVER" : "FIXED";
}

std::string_view supply_word(Use use) { return use == Use::kGround ? "GROUND" : "POWER"; }

// A name in the usual style, with the DEF's own marks around a bus bit at its end.
std::string with_bus_bit(NameStyle style, std::string name) {
  if (name.ends_with(']') && !name.ends_with("\\]") && name.find('[') != std::string::npos) {
    name[name.rfind('[')] = style.bus_open;
    name.back() = style.bus_close;
  }
  return name;
}

bool has_ends(const chip::SupplyNet& net) { return !net.connections.empty() || !net.ports.empty(); }

}  // namespace

DefPrinter::DefPrinter(const Chip& chip, const Poses& poses, const DefText& text)
    : chip_(chip), poses_(poses), text_(text), net_of_port_(chip.ports.size()) {
  const auto note = [&](std::span<const Connection> connections, std::string_view net) {
    for (const Connection c : connections) {
      if (c.is_port()) net_of_port_[c.pin] = net;
    }
  };
  for (NetId net = 0; net < chip.nets.count(); ++net) note(chip.nets[net], chip.nets.name[net]);
  for (const chip::SupplyNet& net : chip.supplies) note(net.connections, net.name);
}

std::int64_t DefPrinter::units(Length length) const {
  return std::llround(to_um(length) * chip_.units_per_um);
}

std::string DefPrinter::point(Xy at) const {
  return fmt::format("( {} {} )", units(at.x), units(at.y));
}

std::string DefPrinter::corners(const Rect& rect) const {
  return fmt::format("{} {}", point(rect.low()), point(rect.high()));
}

std::string DefPrinter::instance_name(InstanceId id) const {
  const auto own = text_.instance_spellings.find(id);
  return own != text_.instance_spellings.end() ? own->second
                                               : in_style(text_.style, chip_.instance_names[id]);
}

std::string DefPrinter::pose(InstanceId id) const {
  const auto& [corner, orientation, status] = poses_[id];
  if (!has_position(status)) return "+ UNPLACED";
  return fmt::format("+ {} ( {} {} ) {}", status_word(status), units(corner.x), units(corner.y),
                     orientation_name(orientation));
}

std::string DefPrinter::component(InstanceId id) const {
  return fmt::format("- {} {} {} ;", instance_name(id),
                     chip_.library.master_name(chip_.masters[id]), pose(id));
}

std::string DefPrinter::port_name(PortId id) const {
  const auto own = text_.port_spellings.find(id);
  if (own != text_.port_spellings.end()) return own->second;
  return with_bus_bit(text_.style, std::string(chip_.port_names[id]));
}

std::string DefPrinter::net_of_port(PortId id) const {
  return net_of_port_[id].empty() ? port_name(id) : std::string(net_of_port_[id]);
}

std::string DefPrinter::port_geometry(PortId id) const {
  const chip::PortPose& pose = poses_.ports[id];
  if (!pose.position()) return "";
  // Whole units, so that rounding moves no corner.
  const Length unit = std::max<Length>(chip::kMicron / chip_.units_per_um, 1);
  const Xy anchor{chip::nearest_multiple(pose.centre.x, unit),
                  chip::nearest_multiple(pose.centre.y, unit)};
  std::string text;
  for (const Shape& shape : pose.shapes) {
    text += fmt::format(" + LAYER {} {}", chip_.library.layer_names[shape.layer],
                        corners(shape.rect.moved(Xy{} - anchor)));
  }
  return fmt::format("{} + {} {} N", text, status_word(pose.status), point(anchor));
}

std::vector<std::string> DefPrinter::new_pins() const {
  constexpr std::array<std::string_view, 3> kDirections = {"INPUT", "OUTPUT", "INOUT"};
  std::vector<std::string> lines;
  for (PortId id = 0; id < chip_.ports.size(); ++id) {
    if (id < text_.pins.size() && text_.pins[id]) continue;
    lines.push_back(
        fmt::format("- {} + NET {} + DIRECTION {} + USE SIGNAL{} ;", port_name(id), net_of_port(id),
                    kDirections[static_cast<int>(chip_.ports[id].direction)], port_geometry(id)));
  }
  for (const chip::SupplyNet& net : chip_.supplies) {
    for (const std::string& port : net.ports) {
      if (text_.pin_names.find(port)) continue;
      lines.push_back(fmt::format("- {} + NET {} + DIRECTION INOUT + USE {} ;", port, net.name,
                                  supply_word(net.use)));
    }
  }
  return lines;
}

void DefPrinter::append_connections(std::string& line,
                                    std::span<const Connection> connections) const {
  constexpr std::size_t kPinsInLine = 4;
  std::size_t count = 0;
  for (const Connection c : connections) {
    if (!c.is_port() && poses_[c.instance].status == Status::kRemoved) continue;
    if (++count % kPinsInLine == 0) line.append(newline()) += ' ';
    const std::string pin =
        c.is_port() ? port_name(c.pin)
                    : with_bus_bit(text_.style, def_spelling(chip_.library.pin_names[c.pin], true));
    line.append(" ( ")
        .append(c.is_port() ? "PIN" : instance_name(c.instance))
        .append(" ")
        .append(pin) += " )";
  }
}

void DefPrinter::print_nets(OutputFile& out) const {
  const chip::Nets& nets = chip_.nets;
  out.print("NETS {} ;{}", nets.count() + std::ranges::count_if(chip_.supplies, has_ends),
            newline());
  std::string line;
  for (NetId net = 0; net < nets.count(); ++net) {
    line.assign("- ").append(nets.name[net]);
    append_connections(line, nets[net]);
    if (const auto weight = std::llround(nets.weight[net]); weight != 1)
      line += fmt::format(" + WEIGHT {}", weight);
    out.write(line.append(" ;").append(newline()));
  }
  for (const chip::SupplyNet& net : chip_.supplies) {
    if (!has_ends(net)) continue;
    line = "- " + net.name;
    for (const std::string& port : net.ports) line += fmt::format(" ( PIN {} )", port);
    append_connections(line, net.connections);
    out.print("{} + USE {} ;{}", line, supply_word(net.use), newline());
  }
  out.write("END NETS");
}

}  // namespace wireloom::formats
