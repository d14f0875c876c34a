#include "wireloom/netlist/floorplan.h"

#include <fmt/format.h>

#include <unordered_map>

#include "wireloom/base/error.h"
#include "wireloom/base/text.h"
#include "wireloom/netlist/matching.h"

namespace wireloom {
namespace {

// The one name that the pattern matches, if it has no wildcard.
std::optional<std::string> only_match(std::string_view pattern) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*' || pattern[at] == '?') return std::nullopt;
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    name += pattern[at];
  }
  return name;
}

void apply(const MacroRule& rule, MacroConstraints& macro) {
  macro.halo = rule.halo.value_or(macro.halo);
  macro.orientations = rule.orientations.value_or(macro.orientations);
  macro.snap_x = rule.snap_x.value_or(macro.snap_x);
  macro.snap_y = rule.snap_y.value_or(macro.snap_y);
  if (rule.fixed) macro.fixed = rule.fixed;
  if (rule.fence) macro.fence = rule.fence;
}

AxisSnap manufacturing_snap(double grid_um, double origin_um) {
  if (grid_um <= 0) return {};
  const double offset = std::round(origin_um / grid_um) * grid_um - origin_um;
  const double clean = std::abs(offset) < 1e-9 ? 0 : offset;
  return {grid_um, clean, clean};
}

std::vector<std::uint8_t> mark_unplaced_ports(const Floorplan& floorplan, const Netlist& netlist) {
  NameTable names;
  for (std::size_t i = 0; i < floorplan.unplaced_ports.size(); ++i) {
    names.intern(floorplan.unplaced_ports[i]);
  }
  std::vector<std::uint8_t> marks(netlist.node_count(), 0);
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPort && names.find(netlist.name[node])) marks[node] = 1;
  }
  return marks;
}

// One file of rules may serve several designs. A flag is meant for this one.
void report_unmatched(const Floorplan& floorplan, const MacroRule& rule, Monitor& monitor) {
  const Location where{floorplan.file, rule.line};
  const std::string fault = fmt::format("{} matches no hard macro{}", quote_excerpt(rule.pattern),
                                        rule.by_master ? "'s master" : "");
  if (rule.line == 0 && !rule.by_master && rule.pattern != "*") throw InputError(where, fault);
  monitor.warn(at_location(where, fault));
}

}  // namespace

Box Halo::around(const Box& box, Orientation orientation) const {
  const Point a = turned(Point{-left_um, -bottom_um}, orientation);
  const Point b = turned(Point{right_um, top_um}, orientation);
  return {box.x0 + std::min(a.x, b.x), box.y0 + std::min(a.y, b.y), box.x1 + std::max(a.x, b.x),
          box.y1 + std::max(a.y, b.y)};
}

double AxisSnap::nearest_um(double low_um, bool mirrored) const {
  if (pitch_um <= 0) return low_um;
  const double offset = offset_for(mirrored);
  return offset + std::round((low_um - offset) / pitch_um) * pitch_um;
}

void PinNets::end_net(double net_weight) {
  if (node.size() < std::size_t{start.back()} + 2) {
    node.resize(start.back());
    offset_um.resize(start.back());
    return;
  }
  start.push_back(node.size());
  weight.push_back(net_weight);
}

void PinNets::append(const PinNets& more, double weight_factor) {
  for (NetId net = 0; net < more.net_count(); ++net) {
    for (std::uint32_t pin = more.start[net]; pin < more.start[net + 1]; ++pin)
      add_pin(more.node[pin], more.offset_um[pin]);
    end_net(more.weight[net] * weight_factor);
  }
}

bool matches_glob(std::string_view pattern, std::string_view name) {
  std::size_t after_star = std::string_view::npos;
  std::size_t star_took_until = 0;
  std::size_t p = 0;
  for (std::size_t n = 0; n < name.size();) {
    const bool more = p < pattern.size();
    const bool escaped = more && pattern[p] == '\\' && p + 1 < pattern.size();
    if (more && pattern[p] == '*') {
      after_star = ++p;
      star_took_until = n;
    } else if (more && (pattern[p] == '?' || pattern[escaped ? p + 1 : p] == name[n])) {
      p += escaped ? 2 : 1;
      ++n;
    } else if (after_star != std::string_view::npos) {
      p = after_star;
      n = ++star_took_until;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::string literal_glob(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    if (c == '*' || c == '?' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern;
}

void NodeRules::fix_macros(Placement& placement) const {
  for (NodeId node = 0; node < index.size(); ++node) {
    if (const std::optional<bool> fixed = (*this)[node].fixed)
      placement.fixed[node] = *fixed ? 1 : 0;
  }
}

NodeRules resolve_rules(const Floorplan& floorplan, const Netlist& netlist, Monitor& monitor) {
  NodeRules rules{mark_unplaced_ports(floorplan, netlist),
                  std::vector<std::uint32_t>(netlist.node_count(), 0),
                  std::vector<MacroConstraints>(1)};
  MacroConstraints on_grid;
  on_grid.snap_x = manufacturing_snap(floorplan.manufacturing_grid_um, floorplan.origin_um.x);
  on_grid.snap_y = manufacturing_snap(floorplan.manufacturing_grid_um, floorplan.origin_um.y);

  // A converted design has a rule for each macro, so plain names must not cost a search.
  std::vector<NodeId> macros;
  std::unordered_map<std::string_view, std::vector<NodeId>> by_name;
  std::unordered_map<std::string_view, std::vector<NodeId>> by_master;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] != NodeKind::kHardMacro) continue;
    rules.index[node] = rules.constraints.size();
    rules.constraints.push_back(on_grid);
    macros.push_back(node);
    by_name[netlist.name[node]].push_back(node);
    by_master[netlist.ref_name[node]].push_back(node);
  }
  for (const MacroRule& rule : floorplan.rules) {
    const StringList& names = rule.by_master ? netlist.ref_name : netlist.name;
    const std::optional<std::string> only = only_match(rule.pattern);
    auto& table = rule.by_master ? by_master : by_name;
    const auto found = only ? table.find(*only) : table.end();
    bool matched = false;
    if (!only || found != table.end()) {
      for (const NodeId node : only ? found->second : macros) {
        if (!matches_glob(rule.pattern, names[node])) continue;
        apply(rule, rules.constraints[rules.index[node]]);
        matched = true;
      }
    }
    if (!matched) report_unmatched(floorplan, rule, monitor);
  }
  return rules;
}

std::optional<PinNets> resolve_nets(const Floorplan& floorplan, const Netlist& netlist) {
  if (floorplan.nets.net_count() == 0) return std::nullopt;
  const NodeFinder finder(netlist);
  constexpr NodeId kAbsent = UINT32_MAX;
  std::vector<NodeId> node_of(floorplan.node_names.size());
  for (std::size_t i = 0; i < node_of.size(); ++i) {
    node_of[i] = finder.find(floorplan.node_names[i]).value_or(kAbsent);
  }
  PinNets nets = floorplan.nets;
  for (NodeId& node : nets.node) {
    node = node_of[node];
    if (node == kAbsent) return std::nullopt;
  }
  return nets;
}

double wirelength_um(const PinNets& nets, const Placement& placement,
                     std::span<const std::uint8_t> ignored) {
  double total = 0;
  for (NetId net = 0; net < nets.net_count(); ++net) {
    std::optional<Box> box;
    for (std::uint32_t pin = nets.start[net]; pin < nets.start[net + 1]; ++pin) {
      const NodeId node = nets.node[pin];
      if (!placement.is_placed(node) || (!ignored.empty() && ignored[node] != 0)) continue;
      const Point at =
          placement.centre_um[node] + turned(nets.offset_um[pin], placement.orientation[node]);
      const Box point{at.x, at.y, at.x, at.y};
      box = box ? hull(*box, point) : point;
    }
    if (box) total += nets.weight[net] * (box->size().width + box->size().height);
  }
  return total;
}

}  // namespace wireloom
