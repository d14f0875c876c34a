#include "wireloom/formats/tcl/sdc_objects.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"
#include "wireloom/netlist/floorplan.h"

namespace wireloom::formats {
namespace {

constexpr std::array<std::string_view, 8> kSdcKindNames = {
    "clock", "port", "cell", "pin", "net", "lib_cell", "lib_pin", "design"};

std::string_view kind_name(SdcObject::Kind kind) { return kSdcKindNames[static_cast<int>(kind)]; }

bool matches_bit_or_bus(std::string_view pattern, std::string_view name) {
  return matches_glob(pattern, name) ||
         (name.ends_with(']') && matches_glob(pattern, name.substr(0, name.rfind('['))));
}

}  // namespace

std::string SdcObject::handle() const { return fmt::format("@{}:{}:{}", kind_name(kind), id, pin); }

std::uint32_t SdcObjects::count(Kind kind) const {
  switch (kind) {
    case Kind::kClock: return clocks_.size();
    case Kind::kPort: return chip_.ports.size();
    case Kind::kInstance:
    case Kind::kPin: return chip_.instance_count();
    case Kind::kNet: return chip_.nets.count();
    case Kind::kCell:
    case Kind::kCellPin: return liberty_.cells.size();
    default: return 1;
  }
}

std::optional<SdcObject> SdcObjects::from_handle(std::string_view word) const {
  if (!word.starts_with('@')) return std::nullopt;
  const std::vector<std::string_view> parts = split(word.substr(1), ':');
  const auto* const kind = std::ranges::find(kSdcKindNames, parts[0]);
  if (parts.size() != 3 || kind == kSdcKindNames.end()) return std::nullopt;
  const SdcObject object{static_cast<Kind>(kind - kSdcKindNames.begin()),
                         parse_number<std::uint32_t>(parts[1]).value_or(chip::kNone),
                         parse_number<std::uint32_t>(parts[2]).value_or(chip::kNone)};
  if (object.id >= count(object.kind)) return std::nullopt;
  if (object.kind == Kind::kPin) {
    const chip::Master& master = chip_.master_of(object.id);
    if (object.pin < master.first_pin || object.pin >= master.end_pin) return std::nullopt;
  }
  if (object.kind == Kind::kCellPin && object.pin >= liberty_.cells[object.id].pins.size())
    return std::nullopt;
  return object;
}

std::string SdcObjects::name(SdcObject object) const {
  const auto [kind, id, pin] = object;
  switch (kind) {
    case Kind::kClock: return clocks_[id].name;
    case Kind::kPort: return chip_.style.plain(chip_.port_names[id]);
    case Kind::kInstance: return chip_.plain_name(id);
    case Kind::kPin: return chip_.plain_name({id, pin});
    case Kind::kNet: return chip_.style.plain(chip_.nets.name[id]);
    case Kind::kCell: return std::string(liberty_.cell_names[id]);
    case Kind::kCellPin:
      return fmt::format("{}/{}", liberty_.cell_names[id], liberty_.cells[id].pin_names[pin]);
    default: return chip_.style.plain(chip_.name);
  }
}

std::string SdcObjects::property(const TclCall& call, SdcObject object,
                                 std::string_view key) const {
  constexpr std::array<const char*, 3> kDirections = {"input", "output", "inout"};
  const auto [kind, id, pin] = object;
  if (kind == Kind::kPin && (key == "lib_pin_name" || key == "name"))
    return std::string(chip_.library.pin_names[pin]);
  if (key == "name" || key == "full_name") return name(object);
  if (key == "direction" && kind == Kind::kPort)
    return kDirections[static_cast<int>(chip_.ports[id].direction)];
  if (key == "direction" && kind == Kind::kPin)
    return kDirections[static_cast<int>(chip_.library.pins[pin].direction)];
  if (key == "ref_name" && kind == Kind::kInstance)
    return std::string(chip_.library.master_name(chip_.masters[id]));
  if (key == "is_hierarchical") return "0";
  if (key == "period" && kind == Kind::kClock && !clocks_[id].derivation)
    return fmt::format("{:f}", clocks_[id].period_ns / liberty_.main_library().units.ns);
  call.fail(
      fmt::format("the property {} of a {} is not supported", quote_excerpt(key), kind_name(kind)));
}

SdcObjects::List SdcObjects::pins_of(SdcObject owner) const {
  List found;
  if (owner.kind == Kind::kCell) {
    for (std::uint32_t pin = 0; pin < liberty_.cells[owner.id].pins.size(); ++pin)
      found.push_back({Kind::kCellPin, owner.id, pin});
  } else {
    for (const Connection pin : pins(owner)) found.push_back(SdcObject::of(pin));
  }
  return found;
}

std::vector<Connection> SdcObjects::pins(SdcObject object) const {
  if (object.kind == Kind::kPort) return {{Connection::kPort, object.id}};
  if (object.kind == Kind::kPin) return {{object.id, object.pin}};
  if (object.kind == Kind::kNet)
    return {chip_.nets[object.id].begin(), chip_.nets[object.id].end()};
  std::vector<Connection> found;
  if (object.kind != Kind::kInstance) return found;
  const chip::Master& master = chip_.master_of(object.id);
  for (std::uint32_t pin = master.first_pin; pin < master.end_pin; ++pin) {
    if (!chip_.library.pins[pin].supply()) found.push_back({object.id, pin});
  }
  return found;
}

std::optional<NetId> SdcObjects::net_of(Connection connection) {
  if (nets_.empty()) {
    for (NetId net = 0; net < chip_.nets.count(); ++net) {
      for (const Connection end : chip_.nets[net]) nets_.emplace_back(end, net);
    }
    std::ranges::sort(nets_);
  }
  const auto found = std::ranges::lower_bound(nets_, std::pair(connection, NetId{0}));
  if (found == nets_.end() || found->first != connection) return std::nullopt;
  return found->second;
}

SdcObjects::List SdcObjects::find_if(Kind kind, const Matcher& matches) const {
  List found;
  for (std::uint32_t id = 0; id < count(kind); ++id) {
    const List own = kind == Kind::kPin       ? pins_of({Kind::kInstance, id})
                     : kind == Kind::kCellPin ? pins_of({Kind::kCell, id})
                                              : List{{kind, id}};
    std::ranges::copy_if(own, std::back_inserter(found),
                         [&](auto one) { return matches(name(one)); });
  }
  return found;
}

const std::vector<std::pair<std::string, std::uint32_t>>& SdcObjects::sorted_names(Kind kind) {
  auto& names = sorted_names_[kind];
  if (names.size() == count(kind)) return names;
  names.clear();
  for (std::uint32_t id = 0; id < count(kind); ++id) names.emplace_back(name({kind, id}), id);
  std::ranges::sort(names);
  return names;
}

// Only the names that begin as the pattern does are tried, so long scripts stay quick.
SdcObjects::List SdcObjects::find_whole(Kind kind, const std::string& pattern) {
  const std::string start = pattern.substr(0, pattern.find_first_of("*?\\"));
  const auto& names = sorted_names(kind);
  List found;
  const auto try_names = [&](const std::string& prefix, bool whole) {
    for (auto at = std::ranges::lower_bound(names, std::pair(prefix, 0U));
         at != names.end() && (whole ? at->first == prefix : at->first.starts_with(prefix)); ++at) {
      const bool has_bits = kind == Kind::kPort || kind == Kind::kNet;
      if (has_bits ? matches_bit_or_bus(pattern, at->first) : matches_glob(pattern, at->first))
        found.push_back({kind, at->second});
    }
  };
  try_names(start, start == pattern);
  if (start == pattern) try_names(start + "[", false);
  std::ranges::sort(found);
  return found;
}

SdcObjects::List SdcObjects::find(Kind kind, const std::string& pattern) {
  const std::size_t slash = pattern.rfind('/');
  // What comes before a cell's name is its library's.
  if (kind == Kind::kCell) return find_whole(kind, pattern.substr(slash + 1));
  if (kind != Kind::kPin && kind != Kind::kCellPin) return find_whole(kind, pattern);
  if (slash == std::string::npos)
    return pattern == "*" ? find_if(kind, [](auto) { return true; }) : List();
  List found;
  for (const SdcObject owner :
       find(kind == Kind::kPin ? Kind::kInstance : Kind::kCell, pattern.substr(0, slash))) {
    for (const SdcObject pin : pins_of(owner)) {
      const std::string_view own = kind == Kind::kPin ? chip_.library.pin_names[pin.pin]
                                                      : liberty_.cells[pin.id].pin_names[pin.pin];
      if (matches_bit_or_bus(std::string_view(pattern).substr(slash + 1), own))
        found.push_back(pin);
    }
  }
  return found;
}

std::vector<std::string> SdcObjects::words(const TclCall& call, const std::string& text) {
  constexpr int kMaxDepth = 100;
  std::vector<std::string> found;
  const auto add = [&](const auto& self, const std::string& list, int depth) -> void {
    if (depth == kMaxDepth) call.fail("lists are nested too deeply");
    for (std::string& word : call.list(list)) {
      if (word.find_first_of(" \t\n{") != std::string::npos) {
        self(self, word, depth + 1);
      } else if (!word.empty()) {
        found.push_back(std::move(word));
      }
    }
  };
  add(add, text, 0);
  return found;
}

void SdcObjects::warn_unmatched(const TclCall& call, std::string_view pattern) const {
  monitor_.warn(at_location(call.where, fmt::format("{}: '{}' matches nothing",
                                                    printable(call.command), printable(pattern))));
}

SdcObjects::List SdcObjects::resolve(const TclCall& call, const std::string& text,
                                     std::initializer_list<Kind> kinds) {
  List objects;
  for (const std::string& word : words(call, text)) {
    if (const std::optional<SdcObject> object = from_handle(word)) {
      if (std::ranges::count(kinds, object->kind) == 0) {
        call.fail(fmt::format("a {} such as {} is not supported here", kind_name(object->kind),
                              quote_excerpt(name(*object))));
      }
      objects.push_back(*object);
      continue;
    }
    List found;
    for (const auto* kind = kinds.begin(); kind != kinds.end() && found.empty(); ++kind)
      found = find(*kind, word);
    if (found.empty()) warn_unmatched(call, word);
    objects.insert(objects.end(), found.begin(), found.end());
  }
  return objects;
}

SdcObjects::List SdcObjects::collection(const TclCall& call, const std::string& text) {
  return resolve(call, text,
                 {Kind::kPort, Kind::kInstance, Kind::kPin, Kind::kClock, Kind::kNet, Kind::kCell,
                  Kind::kCellPin, Kind::kDesign});
}

}  // namespace wireloom::formats
