#include "wireloom/timing/binding.h"

#include <fmt/format.h>

#include "wireloom/base/tally.h"

namespace wireloom::timing {

Binding::Binding(const Chip& design, const chip::Liberty& cells, const Constraints& sdc,
                 Monitor& monitor)
    : chip(design), liberty(cells), constraints(sdc) {
  bind_masters();
  start_.reserve(chip.instance_count() + 1);
  start_.push_back(0);
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const std::size_t end = start_.back() + (cell(id) != nullptr ? cell(id)->pins.size() : 0);
    if (end > INT32_MAX) throw InputError({chip.file}, "the design has too many pins to time");
    start_.push_back(end);
  }
  connections_.assign(start_.back() + chip.ports.size(), kNone);
  values_.assign(connections_.size(), Logic::kUnknown);
  nets_.resize(chip.nets.connections.size());
  roles_.resize(nets_.size());
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    for (ConnectionId id = chip.nets.start[net]; id < chip.nets.start[net + 1]; ++id) {
      nets_[id] = net;
      roles_[id] = role(pin(id));
      if (const std::uint32_t at = index(pin(id)); at != kNone) connections_[at] = id;
    }
  }
  for (const Connection disabled : constraints.disabled_pins) {
    if (connection(disabled) != kNone) roles_[connection(disabled)] |= kDisabled;
  }
  warn_of_gaps(monitor);
  propagate_constants();
}

void Binding::bind_masters() {
  const chip::Library& library = chip.library;
  cell_pins_.assign(library.pins.size(), kNone);
  for (chip::MasterId id = 0; id < library.masters.size(); ++id) {
    const chip::Cell* found = cells_.emplace_back(liberty.find(library.master_name(id)));
    const chip::Master& master = library.masters[id];
    for (std::uint32_t pin = master.first_pin; found != nullptr && pin < master.end_pin; ++pin)
      cell_pins_[pin] = found->pin_names.find(library.pin_names[pin]).value_or(kNone);
  }
}

void Binding::warn_of_gaps(Monitor& monitor) const {
  const chip::Library& library = chip.library;
  std::vector<bool> is_used(library.pins.size());
  std::size_t lost_inputs = 0;
  for (const Connection pin : chip.nets.connections) {
    if (pin.is_port() || library.pins[pin.pin].supply()) continue;
    is_used[pin.pin] = true;
    if (cell(pin.instance) == nullptr && !chip.drives(pin)) ++lost_inputs;
  }
  std::vector<std::string> cells;
  Tally pins;
  Tally inner;
  for (chip::MasterId id = 0; id < library.masters.size(); ++id) {
    const chip::Cell* own = cells_[id];
    bool is_wired = false;
    for (std::uint32_t pin = library.masters[id].first_pin; pin < library.masters[id].end_pin;
         ++pin) {
      is_wired |= is_used[pin];
      if (is_used[pin] && own != nullptr && cell_pins_[pin] == kNone)
        pins.add(fmt::format("{}/{}", library.master_name(id), library.pin_names[pin]));
    }
    if (is_wired && own == nullptr) cells.push_back(quote_excerpt(library.master_name(id)));
    const auto is_inner = [&](const chip::Arc& arc) {
      return !own->pins[arc.from].direction || (!own->pins[arc.to].direction && is_check(arc.kind));
    };
    if (is_wired && own != nullptr && std::ranges::any_of(own->arcs, is_inner))
      inner.add(library.master_name(id));
  }
  if (!cells.empty()) {
    constexpr std::size_t kMostNames = 20;
    monitor.warn(at_location(
        {chip.file},
        fmt::format(
            "no Liberty file has {}, so the paths to {} and onward are not timed",
            list_some(std::span(cells).first(std::min(cells.size(), kMostNames)), cells.size()),
            counted(lost_inputs, "input pin"))));
  }
  pins.warn(monitor, chip.file, "pin", "not in the cell's Liberty, and so not timed");
  inner.warn(monitor, chip.file, "cell", "with arcs of internal pins, which are not timed");
}

std::uint32_t Binding::index(Connection pin) const {
  if (pin.is_port()) return start_.back() + pin.pin;
  return cell_pins_[pin.pin] == kNone ? kNone : start_[pin.instance] + cell_pins_[pin.pin];
}

std::uint8_t Binding::role(Connection pin) const {
  using chip::Direction;
  if (index(pin) == kNone) return 0;
  const std::optional<Direction> direction =
      pin.is_port() ? chip.ports[pin.pin].direction
                    : cell(pin.instance)->pins[cell_pin(pin)].direction;
  if (!direction) return 0;
  if (direction == Direction::kInout) return kDrives | kListens;
  return (direction == Direction::kInput) == pin.is_port() ? kDrives : kListens;
}

ConnectionId Binding::connection(Connection pin) const {
  return index(pin) == kNone ? kNone : connections_[index(pin)];
}

ByEdge<float> Binding::capacitance_pf(ConnectionId id) const {
  const Connection at = pin(id);
  if (!at.is_port())
    return cell_pin(at) == kNone ? ByEdge<float>{}
                                 : cell(at.instance)->pins[cell_pin(at)].capacitance_pf;
  const chip::PortConstraints& port = constraints.of_port(at.pin);
  return {static_cast<float>(port.pin_load_pf[kRise] + port.wire_load_pf[kRise]),
          static_cast<float>(port.pin_load_pf[kFall] + port.wire_load_pf[kFall])};
}

bool Binding::is_constant(ConnectionId id) const {
  return index(pin(id)) != kNone && values_[index(pin(id))] != Logic::kUnknown;
}

// The first value stays, so a case beats what the logic says.
void Binding::set_value(Connection pin, Logic value, std::vector<Connection>& changed) {
  if (value == Logic::kUnknown || index(pin) == kNone || values_[index(pin)] != Logic::kUnknown)
    return;
  values_[index(pin)] = value;
  changed.push_back(pin);
}

void Binding::evaluate(InstanceId id, std::vector<Connection>& changed) {
  const chip::Master& master = chip.master_of(id);
  for (std::uint32_t pin = master.first_pin; pin < master.end_pin; ++pin) {
    if (cell_pins_[pin] == kNone) continue;
    const chip::CellPin& own = cell(id)->pins[cell_pins_[pin]];
    if (own.function.empty()) continue;
    if (own.three_state.empty() || own.three_state.value(values(id)) == Logic::kZero)
      set_value({id, pin}, own.function.value(values(id)), changed);
  }
}

void Binding::propagate_constants() {
  std::vector<Connection> changed;
  for (const auto& [pin, value] : constraints.cases) set_value(pin, value, changed);
  for (const chip::SupplyNet& net : chip.supplies) {
    for (const Connection pin : net.connections)
      set_value(pin, net.use == chip::Use::kGround ? Logic::kZero : Logic::kOne, changed);
  }
  std::vector<bool> is_tie;
  is_tie.reserve(cells_.size());
  for (const chip::Cell* own : cells_) {
    is_tie.push_back(own != nullptr && std::ranges::any_of(own->pins, [](const chip::CellPin& pin) {
                       return pin.function.value({}) != Logic::kUnknown;
                     }));
  }
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (is_tie[chip.masters[id]]) evaluate(id, changed);
  }
  while (!changed.empty()) {
    const Connection at = changed.back();
    changed.pop_back();
    if (!at.is_port()) evaluate(at.instance, changed);
    const ConnectionId driver = connection(at);
    if (driver == kNone || !drives(driver)) continue;
    for (ConnectionId id = chip.nets.start[net(driver)]; id < chip.nets.start[net(driver) + 1];
         ++id) {
      if (listens(id)) set_value(pin(id), values_[index(at)], changed);
    }
  }
}

}  // namespace wireloom::timing
