#include "wireloom/cost/scorecard.h"

#include "wireloom/base/hash.h"
#include "wireloom/base/text.h"

namespace wireloom::cost {
namespace {

// Adding zero turns -0 into 0, which files spell either way.
void add_point(Hasher& hasher, Point point) { hasher.add(point + Point{}); }

std::size_t count_cells_outside(const Netlist& netlist, const Placement& placement,
                                const Settings& settings) {
  const Box canvas = settings.canvas_box_um().grown(kToleranceUm);
  std::size_t count = 0;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] != NodeKind::kCell || placement.fixed[node] != 0) continue;
    if (placement.is_placed(node) && !contains(canvas, box_um(netlist, placement, node))) ++count;
  }
  return count;
}

std::string hash_fixed_nodes(const Netlist& netlist, const Placement& placement,
                             std::span<const std::uint8_t> floating) {
  Hasher hasher;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    const NodeKind kind = netlist.kind[node];
    // A cell or port that vanishes takes its wires with it, so that counts as a move too.
    const bool absent = !is_macro(kind) && !placement.is_placed(node);
    if (kind == NodeKind::kPin || (is_movable(netlist, placement, node) && !absent)) continue;
    if (!floating.empty() && floating[node] != 0 && !absent) continue;
    hasher.add(node);
    if (placement.is_placed(node)) add_point(hasher, placement.centre_um[node]);
    if (kind == NodeKind::kHardMacro) hasher.add(placement.orientation[node]);
  }
  return hasher.text();
}

Json settings_json(const Scorecard& card) {
  const Settings& settings = card.settings;
  const Weights& weights = card.weights;
  Json blockages = Json::array();
  for (const auto& [box, rate] : settings.blockages) {
    blockages.push(Json::array({box.x0, box.y0, box.x1, box.y1, rate}));
  }
  const auto grid = [](GridSize size) { return Json::array({size.columns, size.rows}); };
  const auto routes = [](Routes per_um) {
    return Json::array({per_um.horizontal, per_um.vertical});
  };
  return Json::object({
      {"canvas", Json::array({settings.canvas_um.width, settings.canvas_um.height})},
      {"grid", grid(settings.grid)},
      {"congestion_grid", grid(settings.congestion_grid)},
      {"routes", routes(settings.routes)},
      {"macro_routes", routes(settings.macro_routes)},
      {"smooth", settings.smoothing},
      {"blockages", blockages},
      {"square_soft_macros", settings.square_soft_macros},
      {"off_canvas", settings.off_canvas == OffCanvas::kSkip ? "skip" : "clamp"},
      {"ignore_plc_orientation", card.ignores_orientation},
      {"weights", Json::array({weights.wirelength, weights.density, weights.congestion})},
  });
}

}  // namespace

std::string hash_netlist(const Netlist& netlist) {
  Hasher hasher;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    hasher.add_array(netlist.name[node]);
    add_point(hasher, netlist.offset_um[node]);
  }
  hasher.add_array(netlist.kind);
  hasher.add_array(netlist.size_um);
  hasher.add_array(netlist.owner);
  hasher.add_array(netlist.net_start);
  hasher.add_array(netlist.net_nodes);
  hasher.add_array(netlist.net_weight);
  return hasher.text();
}

Scorer::Scorer(const Netlist& netlist, const Weights& weights)
    : netlist_(netlist), weights_(weights), evaluator_(netlist) {}

Scorecard Scorer::score(std::string name, const Placement& placement, const Settings& settings,
                        std::span<const NodeId> listed, std::span<const std::uint8_t> floating) {
  std::vector<bool> has_row(netlist_.node_count());
  for (const NodeId node : listed) has_row[node] = true;
  std::vector<NodeId> missing;
  for (NodeId node = 0; node < netlist_.node_count(); ++node) {
    if (!has_row[node] && placement.is_placed(node)) missing.push_back(node);
  }
  Hasher missing_hasher;
  missing_hasher.add_array(missing);
  return {.placement = std::move(name),
          .cost = evaluator_.evaluate(placement, settings),
          .weights = weights_,
          .settings = settings,
          .legality = check_legality(netlist_, placement, settings),
          .cells_outside = count_cells_outside(netlist_, placement, settings),
          .missing_rows = missing.size(),
          .netlist_hash = {},
          .fixed_hash = hash_fixed_nodes(netlist_, placement, floating),
          .missing_hash = missing_hasher.text()};
}

Json to_json(const Cost& cost, const Weights& weights) {
  return Json::object({{"wirelength", cost.wirelength_um},
                       {"wirelength_cost", cost.wirelength},
                       {"density_cost", cost.density},
                       {"congestion_cost", cost.congestion},
                       {"proxy_cost", cost.proxy(weights)}});
}

Json to_json(const Scorecard& card) {
  Json json = Json::object({{"placement", card.placement}});
  const Json costs = to_json(card.cost, card.weights);
  for (const std::string& key : costs.keys()) json.set(key, costs[key]);
  json.set("overlaps", card.legality.overlaps.count)
      .set("outside", card.legality.outside.count)
      .set("blocked", card.legality.blocked.count)
      .set("unplaced", card.legality.unplaced.count)
      .set("violations", card.legality.violations.count)
      .set("overlap_area", card.legality.overlap_um2)
      .set("outside_distance", card.legality.outside_um)
      .set("blocked_area", card.legality.blocked_um2)
      .set("legal", card.legality.legal() && card.cells_outside == 0)
      .set("cells_outside", card.cells_outside)
      .set("missing_rows", card.missing_rows)
      .set("settings", settings_json(card))
      .set("netlist_hash", card.netlist_hash)
      .set("fixed_hash", card.fixed_hash)
      .set("missing_hash", card.missing_hash)
      .set("format_version", kScorecardVersion);
  return json;
}

void write_table(OutputFile& out, std::span<const Scorecard> cards) {
  out.write(
      "placement\twirelength\twirelength_cost\tdensity_cost\tcongestion_cost\tproxy_cost\t"
      "overlaps\toutside\tblocked\tunplaced\tviolations\n");
  for (const Scorecard& card : cards) {
    const Cost& cost = card.cost;
    const Legality& faults = card.legality;
    // A spreadsheet would run a name that starts like a formula.
    const bool formula = card.placement.find_first_of("=+-@\"") == 0;
    out.print("{}{}\t{:.12g}\t{:.12g}\t{:.12g}\t{:.12g}\t{:.12g}\t{}\t{}\t{}\t{}\t{}\n",
              formula ? "./" : "", printable(card.placement), cost.wirelength_um, cost.wirelength,
              cost.density, cost.congestion, cost.proxy(card.weights), faults.overlaps.count,
              faults.outside.count, faults.blocked.count, faults.unplaced.count,
              faults.violations.count);
  }
}

std::string describe(const Cost& cost, const Weights& weights) {
  return fmt::format("{:.4f} (wirelength {:.4f}, density {:.4f}, congestion {:.4f})",
                     cost.proxy(weights), cost.wirelength, cost.density, cost.congestion);
}

}  // namespace wireloom::cost
