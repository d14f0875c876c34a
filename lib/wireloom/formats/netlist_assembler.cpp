#include "wireloom/formats/netlist_assembler.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

constexpr std::array<std::string_view, static_cast<int>(Attribute::kUnknown)> kKeys = {
    "x",       "y",          "x_offset",    "y_offset",
    "width",   "height",     "weight",      "soft_macro_area_bloating_ratio",
    "type",    "macro_name", "orientation", "side",
    "ref_name"};

std::string_view key_of(Attribute attribute) { return kKeys[static_cast<int>(attribute)]; }

std::optional<NodeKind> parse_type(std::string_view type) {
  if (equals_ignoring_case(type, "macro_pin")) return NodeKind::kPin;
  if (equals_ignoring_case(type, "stdcell")) return NodeKind::kCell;
  if (equals_ignoring_case(type, "macro")) return NodeKind::kHardMacro;
  if (equals_ignoring_case(type, "port")) return NodeKind::kPort;
  return std::nullopt;
}

Side parse_side(std::string_view side) {
  if (equals_ignoring_case(side, "left")) return Side::kLeft;
  if (equals_ignoring_case(side, "right")) return Side::kRight;
  if (equals_ignoring_case(side, "top")) return Side::kTop;
  if (equals_ignoring_case(side, "bottom")) return Side::kBottom;
  return Side::kNone;
}

}  // namespace

Attribute attribute_named(std::string_view key) {
  return static_cast<Attribute>(std::find(kKeys.begin(), kKeys.end(), key) - kKeys.begin());
}

NetlistAssembler::Place NetlistAssembler::here(std::int64_t line) const {
  return {files_.size() - 1, static_cast<std::uint64_t>(line)};
}

void NetlistAssembler::fail(Place place, std::string_view message) const {
  throw InputError({files_[place.file], static_cast<std::int64_t>(place.line)}, message);
}

void NetlistAssembler::fail_node(std::string_view fault) const {
  fail(here(open_.line), fmt::format("node {} {}", quote_excerpt(symbols_[open_.name]), fault));
}

NetlistAssembler::Symbol NetlistAssembler::intern(std::string_view name, std::int64_t line) {
  if (name.empty()) fail(here(line), "a name is empty");
  const Symbol symbol = symbols_.intern(name);
  if (symbol > kMaxNodes) fail(here(line), fmt::format("more than {} nodes", kMaxNodes));
  if (symbol == uses_.size()) uses_.emplace_back();
  return symbol;
}

void NetlistAssembler::begin_node(std::int64_t line) {
  open_ = {};
  open_.line = line;
  ref_name_.clear();
  inputs_.clear();
}

void NetlistAssembler::set_name(std::string_view name, std::int64_t line) {
  if (open_.name != kNone) fail(here(line), "a second name in one node: is a '}' missing?");
  open_.name = intern(name, line);
  if (uses_[open_.name].node != kNone) {
    fail(here(line), fmt::format("duplicate name {}", quote_excerpt(name)));
  }
}

void NetlistAssembler::add_input(std::string_view name, std::int64_t line) {
  inputs_.push_back(intern(name, line));
  SymbolUse& use = uses_[inputs_.back()];
  if (!use.is_input) use.first_input = here(line);
  use.is_input = true;
}

void NetlistAssembler::set_number(Attribute attribute, double value, std::int64_t line) {
  if (attribute == Attribute::kUnknown) return;
  const std::string_view key = key_of(attribute);
  if (attribute >= Attribute::kType) fail(here(line), fmt::format("'{}' must be a string", key));
  const double min = attribute >= Attribute::kWidth ? 0 : -kMaxMagnitude;
  if (!(value >= min && value <= kMaxMagnitude)) {
    const std::string owner =
        open_.name == kNone ? "" : " of " + quote_excerpt(symbols_[open_.name]);
    fail(here(line), fmt::format("'{}'{} must be a number from {:g} to {:g}, not {}", key, owner,
                                 min, kMaxMagnitude, value));
  }
  open_.numbers[static_cast<int>(attribute)] = value;
}

void NetlistAssembler::set_text(Attribute attribute, std::string_view value, std::int64_t line) {
  switch (attribute) {
    case Attribute::kType:
      open_.kind = parse_type(value);
      if (open_.kind) return;
      fail(here(line), fmt::format("unknown type {}: expected macro, macro_pin, stdcell or port",
                                   quote_excerpt(value)));
    case Attribute::kOrientation:
      if (const auto orientation = parse_orientation(value)) {
        open_.orientation = *orientation;
        return;
      }
      fail(here(line), fmt::format("unknown orientation {}", quote_excerpt(value)));
    case Attribute::kMacroName: {
      open_.macro = intern(value, line);
      SymbolUse& use = uses_[open_.macro];
      if (!use.is_macro_name) use.first_macro_name = here(line);
      use.is_macro_name = true;
      return;
    }
    case Attribute::kSide: open_.side = parse_side(value); return;
    case Attribute::kRefName: ref_name_ = value; return;
    case Attribute::kUnknown: return;
    default: fail(here(line), fmt::format("'{}' must be a number", key_of(attribute)));
  }
}

std::optional<double> NetlistAssembler::number(Attribute attribute) const {
  return open_.numbers[static_cast<int>(attribute)];
}

NodeKind NetlistAssembler::checked_kind() const {
  if (!open_.kind) fail_node("has no 'type'");
  const NodeKind kind = *open_.kind;
  if (kind == NodeKind::kPin && open_.macro == kNone) fail_node("is a pin without a 'macro_name'");
  if (has_area(kind) && !number(Attribute::kWidth)) fail_node("has no 'width'");
  if (has_area(kind) && !number(Attribute::kHeight)) fail_node("has no 'height'");
  const bool soft = is_macro(kind) && symbols_[open_.name].starts_with(kSoftMacroPrefix);
  return soft ? NodeKind::kSoftMacro : kind;
}

void NetlistAssembler::end_node() {
  if (open_.name == kNone) fail(here(open_.line), "a node has no name");
  const std::string_view name = symbols_[open_.name];
  if (name == "__metadata__") {
    netlist_.soft_macro_bloat = number(Attribute::kBloat);
    return;
  }
  const NodeKind kind = checked_kind();
  const Size size =
      has_area(kind) ? Size{*number(Attribute::kWidth), *number(Attribute::kHeight)} : Size{};
  const NodeId node = netlist_.add_node(name, kind, size, ref_name_);
  uses_[open_.name].node = node;
  placement_.resize(node + 1);
  if (kind == NodeKind::kPin) {
    netlist_.owner[node] = open_.macro;
    netlist_.offset_um[node] = {number(Attribute::kXOffset).value_or(0),
                                number(Attribute::kYOffset).value_or(0)};
  } else {
    netlist_.side[node] = open_.side;
    placement_.orientation[node] = open_.orientation;
    if (number(Attribute::kX) && number(Attribute::kY)) {
      placement_.centre_um[node] = {*number(Attribute::kX), *number(Attribute::kY)};
    }
  }
  if (inputs_.empty() || is_macro(kind)) return;
  if (netlist_.net_nodes.size() + inputs_.size() >= kMaxNetPins) fail_node("has too many inputs");
  netlist_.add_net(node, inputs_, number(Attribute::kWeight).value_or(1));
}

void NetlistAssembler::check_references() const {
  for (Symbol symbol = 0; symbol < uses_.size(); ++symbol) {
    const SymbolUse& use = uses_[symbol];
    const bool defined = use.node != kNone;
    const bool macro = defined && is_macro(netlist_.kind[use.node]);
    const std::string_view absent = "is not in the netlist (is the file complete?)";
    if (use.is_input && (!defined || macro)) {
      fail(use.first_input, fmt::format("input {} {}", quote_excerpt(symbols_[symbol]),
                                        macro ? "is a macro: name one of its pins" : absent));
    }
    if (use.is_macro_name && !macro) {
      fail(use.first_macro_name, fmt::format("macro_name {} {}", quote_excerpt(symbols_[symbol]),
                                             defined ? "is not a macro" : absent));
    }
  }
}

// Turns the sinks into nodes and drops repeats, in place.
void NetlistAssembler::resolve_nets() {
  std::vector<NodeId>& nodes = netlist_.net_nodes;
  std::vector<NetId> last_net(netlist_.node_count(), kNone);
  std::uint32_t read = 0;
  std::uint32_t kept = 0;
  for (NetId net = 0; net < netlist_.net_count(); ++net) {
    nodes[kept++] = nodes[read++];
    for (; read < netlist_.net_start[net + 1]; ++read) {
      const NodeId sink = uses_[nodes[read]].node;
      if (last_net[sink] != net) nodes[kept++] = sink;
      last_net[sink] = net;
    }
    netlist_.net_start[net + 1] = kept;
  }
  nodes.resize(kept);
}

void NetlistAssembler::finish(Netlist& netlist, Placement& placement) {
  if (netlist_.node_count() == 0) fail(here(0), "the netlist has no nodes");
  check_references();
  resolve_nets();
  for (NodeId node = 0; node < netlist_.node_count(); ++node) {
    if (netlist_.kind[node] != NodeKind::kPin) continue;
    const NodeId macro = uses_[netlist_.owner[node]].node;
    netlist_.owner[node] = macro;
    if (netlist_.kind[macro] == NodeKind::kSoftMacro) netlist_.offset_um[node] = {};
  }
  netlist = std::move(netlist_);
  placement = std::move(placement_);
}

}  // namespace wireloom::formats
