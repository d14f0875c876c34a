#include "wireloom/plcserver/methods.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "wireloom/base/text.h"
#include "wireloom/plcserver/queries.h"

namespace wireloom::plcserver {
namespace {

// A call in hand. Methods read all their arguments before they change the session.
struct Call {
  Session& session;
  std::span<const Json> arguments;

  Argument operator[](std::size_t index) const { return {arguments[index]}; }
  [[nodiscard]] const Netlist& netlist() const { return session.netlist(); }
  [[nodiscard]] const Placement& placement() const { return session.placement(); }
  [[nodiscard]] const Settings& settings() const { return session.settings(); }
  [[nodiscard]] Preferences& preferences() const { return session.preferences; }

  // Nothing for an index out of range.
  [[nodiscard]] std::optional<NodeId> find_node(const Argument& argument) const {
    if (const auto name = argument.value.text()) return session.find(*name);
    const std::int64_t index = argument.integer();
    if (index < 0 || index >= netlist().node_count()) return std::nullopt;
    return index;
  }

  [[nodiscard]] NodeId node(const Argument& argument) const {
    if (const std::optional<NodeId> found = find_node(argument)) return *found;
    if (const auto name = argument.value.text()) {
      throw UsageError("no node is named " + quote_excerpt(*name));
    }
    throw UsageError(fmt::format("no node {} among the netlist's {}", argument.integer(),
                                 netlist().node_count()));
  }

  [[nodiscard]] NodeId node() const { return node((*this)[0]); }

  [[nodiscard]] std::vector<NodeId> nodes(const Argument& list) const {
    std::vector<NodeId> result;
    for (const Json& item : list.list()) result.push_back(node({item}));
    return result;
  }

  [[nodiscard]] int cell(const Argument& argument) const {
    return static_cast<int>(argument.integer(0, settings().grid.cells() - 1));
  }

  [[nodiscard]] GridSize grid_size() const {
    return {static_cast<int>((*this)[0].integer(1, kMaxGridSide)),
            static_cast<int>((*this)[1].integer(1, kMaxGridSide))};
  }

  [[nodiscard]] Routes routes(double least) const {
    return {(*this)[0].real(least), (*this)[1].real(least)};
  }

  // "-" is a file like any other, as the standard streams are the client's.
  [[nodiscard]] std::string path() const {
    const std::string text = (*this)[0].text();
    if (text.find('\0') != std::string::npos) throw UsageError("a path cannot hold a zero byte");
    return text == "-" ? "./-" : text;
  }
};

Json pair_of(Size size) { return tuple_reply(size.width, size.height); }
Json pair_of(GridSize size) { return tuple_reply(size.columns, size.rows); }
Json pair_of(Routes routes) { return tuple_reply(routes.horizontal, routes.vertical); }

Box box_from(std::span<const Json> corners) {
  const auto at = [&](std::size_t i) { return Argument{corners[i]}.real(); };
  const Box box = {at(0), at(1), at(2), at(3)};
  if (box.x1 < box.x0 || box.y1 < box.y0) {
    throw UsageError("a rectangle needs its lower left corner first, then its upper right");
  }
  return box;
}

void add_area_constraint(const Call& call) {
  if (call[1].list().size() != 4) throw UsageError("expected a list of minx, miny, maxx and maxy");
  const Box region = box_from(call[1].list());
  for (const NodeId node : call.nodes(call[0])) {
    call.preferences().regions_um[node].push_back(region);
  }
}

Json area_constraint(const Call& call) {
  std::vector<std::vector<double>> rows;
  const auto regions = call.preferences().regions_um.find(call.node());
  if (regions == call.preferences().regions_um.end()) return rows;
  for (const Box& box : regions->second) rows.push_back({box.x0, box.y0, box.x1, box.y1});
  return rows;
}

Json blockages(const Call& call) {
  std::vector<std::vector<double>> rows;
  for (const auto& [box, rate] : call.settings().blockages) {
    rows.push_back({box.x0, box.y0, box.x1, box.y1, rate});
  }
  return rows;
}

// The client's loops over all nodes end on the empty string.
Json node_type(const Call& call) {
  const std::optional<NodeId> node = call.find_node(call[0]);
  if (!node) return std::string();
  const NodeKind kind = call.netlist().kind[*node];
  if (is_macro(kind)) return std::string("MACRO");
  if (kind == NodeKind::kPin) return std::string("MACRO_PIN");
  return std::string(kind == NodeKind::kPort ? "PORT" : "STDCELL");
}

Json node_name(const Call& call) {
  const std::optional<NodeId> node = call.find_node(call[0]);
  return node ? call.netlist().name[*node] : std::string_view();
}

Json node_index(const Call& call) {
  const std::optional<NodeId> node = call.session.find(call[0].text());
  return node ? std::int64_t{*node} : -1;
}

// Callers pass on the -1 of GetRefNodeId.
Json is_soft_macro(const Call& call) {
  return call[0].value.number() != -1 && call.netlist().kind[call.node()] == NodeKind::kSoftMacro;
}

Json macro_of_pin(const Call& call) {
  const NodeId owner = call.netlist().owner[call.node()];
  return owner != call.node() ? std::int64_t{owner} : -1;
}

Json fan_outs(const Call& call) {
  const std::span<const NodeId> sinks = call.session.sinks(call.node());
  return std::vector(sinks.begin(), sinks.end());
}

Json clustered_adjacency(const Call& call) {
  const Adjacency result = adjacency(call.session, true);
  return tuple_reply(counts_reply(result.matrix), result.port_cells);
}

Json location(const Call& call, NodeId node) {
  const Point point = position_um(call.netlist(), call.placement(), node);
  return std::isnan(point.x) ? tuple_reply(0.0, 0.0) : tuple_reply(point.x, point.y);
}

Json locations(const Call& call) {
  std::vector<Json> points;
  for (const NodeId node : call.nodes(call[0])) points.push_back(location(call, node));
  return points;
}

Json orientation(const Call& call) {
  const NodeKind kind = call.netlist().kind[call.node()];
  if (kind != NodeKind::kHardMacro) return std::string(has_area(kind) ? "N" : "");
  return orientation_name(call.placement().orientation[call.node()]);
}

void optimize_stdcells(const Call& call) {
  if (call[3].boolean() || call[4].boolean()) {
    throw UsageError(
        "log_scale_conns and use_sizes are not supported: their meaning is unpublished");
  }
  place::ForceOptions options;
  options.use_current = call[0].boolean();
  options.move_macros = call[2].boolean();
  options.io_factor = call[5].real(0);
  const std::size_t phases = call[6].list().size();
  for (const Json& list : call.arguments.subspan(7)) {
    if (Argument{list}.list().size() == phases) continue;
    throw UsageError("steps, max_move, attract and repel must be lists of one length");
  }
  for (std::size_t i = 0; i < phases; ++i) {
    const auto of_phase = [&](std::size_t list) { return Argument{call[list].list()[i]}; };
    options.phases.push_back({static_cast<int>(of_phase(6).integer(0, 1'000'000)),
                              of_phase(7).real(0), of_phase(8).real(0), of_phase(9).real(0)});
  }
  call.session.follow_forces(options, call[1].boolean());
}

Json congestion_threshold(const Call& call) {
  const auto [share, excess] = congestion_above(call.session, call[0].real());
  return tuple_reply(share, excess);
}

Json fake_nets(const Call& call) {
  std::vector<Json> nets;
  for (const auto& [weight, nodes] : call.preferences().fake_nets) {
    nets.push_back(tuple_reply(weight, nodes));
  }
  return nets;
}

void save_placement(const Call& call) {
  const std::string comments = call.arguments.size() > 1 ? call[1].text() : "";
  OutputFile out(call.path(), FileKind::kPlacement);
  write_bare_plc(out, call.session.design(), comments);
  out.commit();
}

void save_script(const Call& call) {
  if (!call[1].text().empty() || !call[2].text().empty()) {
    throw UsageError("only hard macros are written; netlist-convert --with-cells writes cells too");
  }
  if (call[3].text() != "innovus") {
    throw UsageError("expected the EDA tool innovus, found " + quote_excerpt(call[3].text()));
  }
  OutputFile out(call.path());
  write_macro_script(out, call.session.design());
  out.commit();
}

// JSON has no other numbers.
Json finite(Json reply) {
  const auto is_finite = [](const Json& value) {
    return std::isfinite(value.number().value_or(0));
  };
  if (is_finite(reply) && std::ranges::all_of(reply.list(), is_finite)) return reply;
  throw UsageError("the result is not a finite number");
}

// Exactly one of `get` and `change` is set.
struct Method {
  std::size_t arguments;
  Json (*get)(const Call&) = nullptr;
  void (*change)(const Call&) = nullptr;
  bool gives_status = false;
  std::size_t optional_arguments = 0;
};

Method query(std::size_t arguments, Json (*get)(const Call&)) { return {arguments, get}; }
Method setter(std::size_t arguments, void (*set)(const Call&)) { return {arguments, nullptr, set}; }
Method action(std::size_t arguments, void (*act)(const Call&), std::size_t optional = 0) {
  return {arguments, nullptr, act, true, optional};
}

using Methods = std::unordered_map<std::string_view, Method>;
using C = const Call&;

Methods setting_methods() {
  return {
      {"SetCanvasSize", action(2,
                               [](C c) {
                                 c.session.edit_settings().canvas_um = {c[0].real(kMinCanvasUm),
                                                                        c[1].real(kMinCanvasUm)};
                               })},
      {"GetCanvasWidthHeight", query(0, [](C c) { return pair_of(c.settings().canvas_um); })},
      {"SetPlacementGrid", action(2, [](C c) { c.session.set_placement_grid(c.grid_size()); })},
      {"GetGridNumColumnsRows", query(0, [](C c) { return pair_of(c.settings().grid); })},
      {"SetCongestionGrid", action(2, [](C c) { c.session.set_congestion_grid(c.grid_size()); })},
      {"GetCongestionGridNumColumnsRows",
       query(0, [](C c) { return pair_of(c.settings().congestion_grid); })},
      {"SetRoutesPerMicron",
       setter(2, [](C c) { c.session.edit_settings().routes = c.routes(kMinRoutesPerUm); })},
      {"GetRoutesPerMicron", query(0, [](C c) { return pair_of(c.settings().routes); })},
      {"SetMacroRoutingAllocation",
       setter(2, [](C c) { c.session.edit_settings().macro_routes = c.routes(0); })},
      {"GetMacroRoutingAllocation",
       query(0, [](C c) { return pair_of(c.settings().macro_routes); })},
      {"SetCongestionSmoothRange", setter(1,
                                          [](C c) {
                                            c.session.edit_settings().smoothing =
                                                static_cast<int>(c[0].real(0, kMaxGridSide));
                                          })},
      {"GetCongestionSmoothRange", query(0, [](C c) { return Json(c.settings().smoothing); })},
      {"SetOverlapThreshold",
       setter(1, [](C c) { c.session.edit_settings().overlap_threshold = c[0].real(); })},
      {"GetOverlapThreshold", query(0, [](C c) { return Json(c.settings().overlap_threshold); })},
      {"SetCanvasBoundaryCheck",
       setter(1, [](C c) { c.preferences().boundary_check = c[0].boolean(); })},
      {"GetCanvasBoundaryCheck",
       query(0, [](C c) { return Json(c.preferences().boundary_check); })},
      {"SetUseIncrementalCost",
       setter(1, [](C c) { c.preferences().incremental_cost = c[0].boolean(); })},
      {"GetUseIncrementalCost",
       query(0, [](C c) { return Json(c.preferences().incremental_cost); })},
      {"SetProjectName", setter(1, [](C c) { c.session.edit_settings().project = c[0].text(); })},
      {"GetProjectName", query(0, [](C c) { return Json(c.settings().project); })},
      {"SetBlockName", setter(1, [](C c) { c.session.edit_settings().block = c[0].text(); })},
      {"GetBlockName", query(0, [](C c) { return Json(c.settings().block); })},
      {"GetSourceFilename", query(0, [](C c) { return Json(c.session.source()); })},
      {"GetMacroBloatWidth",
       query(0, [](C c) { return Json(c.preferences().macro_spacing_um.width); })},
      {"GetMacroBloatHeight",
       query(0, [](C c) { return Json(c.preferences().macro_spacing_um.height); })},
      {"AllowHardMacrosOverStdcells",
       setter(1, [](C c) { c.preferences().macros_over_cells = c[0].boolean(); })},
      {"CreateBlockage", setter(5,
                                [](C c) {
                                  c.session.edit_settings().blockages.push_back(
                                      {box_from(c.arguments), c[4].real(0, 1)});
                                })},
      {"GetBlockages", query(0, blockages)},
      {"MakeSoftMacrosSquare", setter(0, [](C c) { c.session.make_soft_macros_square(); })},
      {"AddAreaConstraint", setter(2, add_area_constraint)},
      {"GetAreaConstraint", query(1, area_constraint)},
      {"HasAreaConstraint",
       query(0, [](C c) { return Json(!c.preferences().regions_um.empty()); })},
  };
}

Methods netlist_methods() {
  return {
      {"NumNodes", query(0, [](C c) { return Json(c.netlist().node_count()); })},
      {"GetNodeType", query(1, node_type)},
      {"GetNodeName", query(1, node_name)},
      {"GetNodeIndex", query(1, node_index)},
      {"GetMacroIndices", query(0, [](C c) { return Json(macro_indices(c.netlist())); })},
      {"IsNodeSoftMacro", query(1, is_soft_macro)},
      {"GetRefNodeId", query(1, macro_of_pin)},
      {"GetNodeWidthHeight", query(1, [](C c) { return pair_of(c.netlist().size_um[c.node()]); })},
      {"GetNodeWeight", query(1, [](C c) { return Json(c.session.weight(c.node())); })},
      {"GetFanOutsOfNode", query(1, fan_outs)},
      {"GetArea", query(0, [](C c) { return Json(total_area_um2(c.netlist())); })},
      {"DisconnectNets", setter(1, [](C c) { c.session.disconnect_nets(c.nodes(c[0])); })},
      {"GetMacroAdjacency",
       query(0, [](C c) { return counts_reply(adjacency(c.session, false).matrix); })},
      {"GetMacroAndClusteredPortAdjacency", query(0, clustered_adjacency)},
      {"GetHardMacrosCount",
       query(0, [](C c) { return Json(count_nodes(c.netlist()).hard_macros); })},
      {"GetSoftMacrosCount",
       query(0, [](C c) { return Json(count_nodes(c.netlist()).soft_macros); })},
      {"GetPortsCount", query(0, [](C c) { return Json(count_nodes(c.netlist()).ports); })},
      {"GetHardMacroPinsCount",
       query(0, [](C c) { return Json(count_nodes(c.netlist()).hard_macro_pins); })},
      {"GetSoftMacroPinsCount",
       query(0, [](C c) { return Json(count_nodes(c.netlist()).soft_macro_pins); })},
  };
}

Methods placement_methods() {
  return {
      {"IsNodePlaced",
       query(1, [](C c) { return Json(c.placement().is_placed(c.netlist().owner[c.node()])); })},
      {"IsNodeFixed", query(1, [](C c) { return Json(c.placement().fixed[c.node()] != 0); })},
      {"GetNodeLocation", query(1, [](C c) { return location(c, c.node()); })},
      {"GetNodeLocations", query(1, locations)},
      {"GetGridCellOfNode", query(1, [](C c) { return Json(cell_of_node(c.session, c.node())); })},
      {"GetMacroOrientation", query(1, orientation)},
      {"GetNodeMask",
       query(
           1,
           [](C c) { return Json(node_mask(c.session, c.node(), 0, c.settings().grid.cells())); })},
      {"CanPlaceNode",
       query(2, [](C c) { return Json(node_mask(c.session, c.node(), c.cell(c[1]), 1)[0] != 0); })},
      {"PlaceNode",
       action(2, [](C c) { c.session.move(c.node(), cell_centre_um(c.session, c.cell(c[1]))); })},
      {"UpdateNodeCoords",
       action(
           3,
           [](C c) {
             const bool even_if_fixed = c.arguments.size() > 3 && c[3].boolean();
             c.session.move(c.node(), {c[1].real(), c[2].real()}, even_if_fixed);
           },
           1)},
      {"UnplaceNode", action(1, [](C c) { c.session.unplace(c.node()); })},
      {"UnplaceAllNodes", setter(0, [](C c) { c.session.unplace_all(); })},
      {"FixNodeCoord", action(1, [](C c) { c.session.set_fixed(c.node(), true); })},
      {"UnfixNodeCoord", action(1, [](C c) { c.session.set_fixed(c.node(), false); })},
      {"UpdateMacroOrientation", action(2, [](C c) { c.session.orient(c.node(), c[1].text()); })},
      {"UpdatePortSides", setter(0, [](C c) { c.session.update_port_sides(); })},
      {"SnapPortsToEdges", setter(0, [](C c) { c.session.snap_ports_to_edges(); })},
      {"OptimizeStdcells", action(10, optimize_stdcells)},
      {"RestorePlacement",
       action(1, [](C c) { c.session.restore(formats::read_plc(InputFile(c.path()))); })},
      {"SavePlacement", action(1, save_placement, 1)},
      {"SavePlacementPnr", action(5, save_script)},
  };
}

Methods cost_methods() {
  return {
      {"GetWirelength", query(0, [](C c) { return Json(c.session.cost().wirelength_um); })},
      {"GetCost", query(0, [](C c) { return Json(c.session.cost().wirelength); })},
      {"GetDensityCost", query(0, [](C c) { return Json(c.session.cost().density); })},
      {"GetCongestionCost", query(0, [](C c) { return Json(c.session.cost().congestion); })},
      {"GetGridCellsDensity", query(0, [](C c) { return Json(c.session.maps().density); })},
      {"GetHorizontalRoutingCongestion",
       query(0, [](C c) { return Json(c.session.maps().horizontal); })},
      {"GetVerticalRoutingCongestion",
       query(0, [](C c) { return Json(c.session.maps().vertical); })},
      {"GetCongestionCostThreshold", query(1, congestion_threshold)},
      {"GetOverlapCost", query(0, [](C c) { return Json(overlap_cost(c.session)); })},
      {"AddFakeNet", setter(2,
                            [](C c) {
                              c.preferences().fake_nets.push_back({c[0].real(0), c.nodes(c[1])});
                            })},
      {"GetFakeNets", query(0, fake_nets)},
      {"GetFakeNetCost", query(0, [](C c) { return Json(fake_net_cost(c.session)); })},
  };
}

const Methods& all_methods() {
  static const Methods kMethods = [] {
    Methods methods = setting_methods();
    methods.merge(netlist_methods());
    methods.merge(placement_methods());
    methods.merge(cost_methods());
    for (const std::string_view alias :
         {"GetNodeMaskByName", "PlaceNodeByName", "UnplaceNodeByName", "UpdateNodeCoordsByName",
          "UpdateMacroOrientationByName"}) {
      methods.emplace(alias, methods.at(alias.substr(0, alias.rfind("ByName"))));
    }
    methods.emplace("AllowHardMacrosOverStdCells", methods.at("AllowHardMacrosOverStdcells"));
    return methods;
  }();
  return kMethods;
}

}  // namespace

Json answer(Session& session, const Json& request) {
  const std::optional<std::string> name = request["name"].text();
  if (!name || request["args"].kind() != Json::Kind::kList) {
    return status_reply(false, "a request needs a string 'name' and a list 'args'");
  }
  const auto found = all_methods().find(*name);
  if (found == all_methods().end())
    return status_reply(false, "unknown method " + quote_excerpt(*name));
  const Method& method = found->second;
  const std::size_t given = request["args"].list().size();
  const std::size_t most = method.arguments + method.optional_arguments;
  if (given < method.arguments || given > most) {
    return status_reply(
        false, fmt::format("expected {}{}, found {}",
                           most > method.arguments ? fmt::format("{} or ", method.arguments) : "",
                           counted(most, "argument"), given));
  }
  try {
    const Call call{session, request["args"].list()};
    if (method.get != nullptr) return finite(method.get(call));
    method.change(call);
    return method.gives_status ? status_reply(true) : Json();
  } catch (const std::exception& error) {
    return status_reply(false, error.what());
  }
}

std::vector<std::string_view> method_names() {
  std::vector<std::string_view> names;
  for (const auto& entry : all_methods()) names.push_back(entry.first);
  return names;
}

}  // namespace wireloom::plcserver
