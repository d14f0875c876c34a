#include "wireloom/plcserver/session.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/cost/legality.h"

namespace wireloom::plcserver {

Session::Session(formats::NetlistFile file, std::string source) : source_(std::move(source)) {
  design_.netlist = std::move(file.netlist);
  design_.placement = std::move(file.placement);
  StatedSettings initial;
  initial.overlap_threshold = 0;
  initial.project = "unset_project";
  initial.off_canvas = OffCanvas::kSkip;
  design_.settings = resolve_settings(netlist(), initial, {}, {});
  for (NodeId node = 0; node < netlist().node_count(); ++node) names_.intern(netlist().name[node]);
  weight_.assign(netlist().node_count(), 1);
  index_nets();
}

void Session::index_nets() {
  net_of_.assign(netlist().node_count(), kNoNet);
  for (NetId net = 0; net < netlist().net_count(); ++net) {
    const NodeId driver = netlist().net(net)[0];
    net_of_[driver] = net;
    weight_[driver] = netlist().net_weight[net];
  }
  evaluator_.reset();
  cost_.reset();
}

std::span<const NodeId> Session::sinks(NodeId node) const {
  if (net_of_[node] == kNoNet) return {};
  return netlist().net(net_of_[node]).subspan(1);
}

Settings& Session::edit_settings() {
  cost_.reset();
  return design_.settings;
}

void Session::set_placement_grid(GridSize size) {
  edit_settings().grid = size;
  if (!own_congestion_grid_) edit_settings().congestion_grid = size;
}

void Session::set_congestion_grid(GridSize size) {
  edit_settings().congestion_grid = size;
  own_congestion_grid_ = true;
}

void Session::make_soft_macros_square() {
  Settings square;
  square.square_soft_macros = true;
  for (NodeId node = 0; node < netlist().node_count(); ++node) {
    design_.netlist.size_um[node] = footprint_um(netlist(), square, node);
  }
  cost_.reset();
}

void Session::disconnect_nets(std::span<const NodeId> drivers) {
  for (const NodeId driver : drivers) net_of_[driver] = kNoNet;
  Netlist kept;
  for (NetId net = 0; net < netlist().net_count(); ++net) {
    const NodeId driver = netlist().net(net)[0];
    if (net_of_[driver] != kNoNet) kept.add_net(driver, sinks(driver), weight_[driver]);
  }
  design_.netlist.net_start = std::move(kept.net_start);
  design_.netlist.net_nodes = std::move(kept.net_nodes);
  design_.netlist.net_weight = std::move(kept.net_weight);
  index_nets();
}

bool Session::fits_canvas(NodeId node, Point centre_um) const {
  return contains(settings().canvas_box_um().grown(cost::kToleranceUm),
                  Box::around(centre_um, netlist().size_um[node]));
}

void Session::require_free(NodeId node, bool even_if_fixed) const {
  if (netlist().kind[node] == NodeKind::kPin) {
    throw UsageError(quote_excerpt(netlist().name[node]) + " is a pin, which follows its macro");
  }
  if (placement().fixed[node] != 0 && !even_if_fixed) {
    throw UsageError(quote_excerpt(netlist().name[node]) + " is fixed");
  }
}

void Session::check_boundary(NodeId node, Point centre_um) const {
  if (!preferences.boundary_check || netlist().kind[node] != NodeKind::kHardMacro ||
      fits_canvas(node, centre_um)) {
    return;
  }
  throw UsageError(fmt::format("{} at ({:g}, {:g}) would leave the canvas of {:g} x {:g}",
                               quote_excerpt(netlist().name[node]), centre_um.x, centre_um.y,
                               settings().canvas_um.width, settings().canvas_um.height));
}

void Session::move(NodeId node, Point centre_um, bool even_if_fixed) {
  require_free(node, even_if_fixed);
  check_boundary(node, centre_um);
  design_.placement.centre_um[node] = centre_um;
  cost_.reset();
}

void Session::unplace(NodeId node) {
  require_free(node, false);
  design_.placement.centre_um[node] = kUnplaced;
  cost_.reset();
}

void Session::unplace_all() {
  for (NodeId node = 0; node < netlist().node_count(); ++node) {
    if (placement().fixed[node] == 0) design_.placement.centre_um[node] = kUnplaced;
  }
  cost_.reset();
}

void Session::set_fixed(NodeId node, bool fixed) {
  require_free(node, true);
  design_.placement.fixed[node] = fixed ? 1 : 0;
}

void Session::orient(NodeId node, std::string_view orientation) {
  const NodeKind kind = netlist().kind[node];
  const std::optional<Orientation> wanted = parse_orientation(orientation);
  if (!wanted) {
    throw UsageError("expected N, FN, S, FS, E, FE, W or FW, found " + quote_excerpt(orientation));
  }
  if (!has_area(kind)) throw UsageError(quote_excerpt(netlist().name[node]) + " is not a macro");
  if (kind != NodeKind::kHardMacro) return;
  Orientation& own = design_.placement.orientation[node];
  if (is_quarter_turn(*wanted) != is_quarter_turn(own)) {
    throw UsageError(fmt::format("{} is {}, and may be flipped but not turned to {}",
                                 quote_excerpt(netlist().name[node]), orientation_name(own),
                                 orientation));
  }
  own = *wanted;
  cost_.reset();
}

void Session::update_port_sides() {
  for (NodeId node = 0; node < netlist().node_count(); ++node) {
    if (netlist().kind[node] != NodeKind::kPort || !placement().is_placed(node)) continue;
    design_.netlist.side[node] = nearest_side(placement().centre_um[node], settings().canvas_um);
  }
}

void Session::snap_ports_to_edges() {
  const Size canvas = settings().canvas_um;
  for (NodeId node = 0; node < netlist().node_count(); ++node) {
    if (netlist().kind[node] != NodeKind::kPort || !placement().is_placed(node)) continue;
    Point& port = design_.placement.centre_um[node];
    const Side side = nearest_side(port, canvas);
    if (side == Side::kLeft) port.x = 0;
    if (side == Side::kRight) port.x = canvas.width;
    if (side == Side::kBottom) port.y = 0;
    if (side == Side::kTop) port.y = canvas.height;
  }
  cost_.reset();
}

void Session::follow_forces(const place::ForceOptions& options, bool move_cells) {
  Placement before = placement();
  for (NodeId node = 0; node < netlist().node_count() && !move_cells; ++node) {
    if (netlist().kind[node] != NodeKind::kHardMacro) design_.placement.fixed[node] = 1;
  }
  try {
    place::place_by_forces(design_, options);
  } catch (...) {
    design_.placement = std::move(before);
    throw;
  }
  design_.placement.fixed = std::move(before.fixed);
  cost_.reset();
}

void Session::restore(const formats::PlcFile& plc) {
  Placement restored = placement();
  formats::apply_rows(plc, netlist(), restored);
  for (const formats::PlcRow& row : plc.rows) check_boundary(row.node, row.centre_um);
  design_.placement = std::move(restored);
  cost_.reset();
}

const cost::Cost& Session::cost() {
  if (!evaluator_) evaluator_.emplace(netlist());
  if (!cost_) cost_ = evaluator_->evaluate(placement(), settings());
  return *cost_;
}

const cost::Maps& Session::maps() {
  cost();
  return evaluator_->maps();
}

}  // namespace wireloom::plcserver
