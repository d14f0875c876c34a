#include "wireloom/view/page.h"

#include <fmt/format.h>

#include <cmath>

#include "wireloom/base/json.h"
#include "wireloom/base/svg.h"
#include "wireloom/base/text.h"

namespace wireloom::view {
namespace {

// The build turns each file of page/ into a string literal.
constexpr const char* kStyle =
#include "wireloom/view/page/style.css.inc"
    ;
constexpr const char* kBody =
#include "wireloom/view/page/body.html.inc"
    ;
constexpr const char* kScript =
#include "wireloom/view/page/chart.js.inc"
#include "wireloom/view/page/design.js.inc"
#include "wireloom/view/page/lists.js.inc"
#include "wireloom/view/page/main.js.inc"
#include "wireloom/view/page/painter.js.inc"
#include "wireloom/view/page/pane.js.inc"
    ;

constexpr int kPaletteSize = 64;

// Digits that nobody can see would be most of the page.
class Rounder {
 public:
  Rounder(double magnitude, int digits)
      : factor_(std::pow(10, std::max(0.0, digits - std::ceil(std::log10(magnitude))))) {}

  Json operator()(double value) const { return std::round(value * factor_) / factor_; }
  Json operator()(const Box& box) const {
    return Json::array({(*this)(box.x0), (*this)(box.y0), (*this)(box.x1), (*this)(box.y1)});
  }

 private:
  double factor_;
};

// An array with `value(node)` for each node but the pins. The page numbers nodes in this order.
template <typename Value>
Json column(const Netlist& netlist, Value value) {
  Json values = Json::array();
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] != NodeKind::kPin) values.push(value(node));
  }
  return values;
}

Json describe_names(const StringList& names) {
  Json all = Json::array();
  for (std::size_t i = 0; i < names.size(); ++i) all.push(printable(names[i]));
  return all;
}

Json describe_findings(std::span<const Finding> findings, const Rounder& rounded) {
  Json all = Json::array();
  for (const Finding& finding : findings) {
    Json points = Json::array();
    for (const Point point : finding.points_um)
      points.push(Json::array({rounded(point.x), rounded(point.y)}));
    all.push(Json::object(
        {{"text", printable(finding.text)}, {"remark", finding.remark}, {"points", points}}));
  }
  return all;
}

Json describe_routes(const NetRoutes& routes) {
  Json layers = Json::array();
  for (const std::string& name : routes.layers) layers.push(printable(name));
  Json described = Json::object({{"x", routes.first_centre_um.x},
                                 {"y", routes.first_centre_um.y},
                                 {"side", routes.side_um},
                                 {"layers", layers}});
  // As text: there are millions, and the page parses only those of the net that it draws.
  Json wires = Json::array();
  for (std::size_t net = 0; net + 1 < routes.start.size(); ++net) {
    const auto first = routes.numbers.begin();
    wires.push(
        fmt::to_string(fmt::join(first + routes.start[net], first + routes.start[net + 1], ",")));
  }
  described.set("wires", std::move(wires));
  return described;
}

Json describe_nodes(const Netlist& netlist, const Rounder& rounded) {
  const auto size = [&](NodeId node) { return netlist.size_um[node]; };
  Json nodes;
  nodes.set("name", column(netlist, [&](NodeId node) { return printable(netlist.name[node]); }));
  nodes.set("master",
            column(netlist, [&](NodeId node) { return printable(netlist.ref_name[node]); }));
  nodes.set("kind", column(netlist, [&](NodeId node) { return int(netlist.kind[node]); }));
  nodes.set("width", column(netlist, [&](NodeId node) { return rounded(size(node).width); }));
  nodes.set("height", column(netlist, [&](NodeId node) { return rounded(size(node).height); }));
  return nodes;
}

Json describe_nets(const Netlist& netlist, const Wiring& nets, const Rounder& rounded) {
  std::vector<NodeId> number(netlist.node_count());
  for (NodeId node = 0, next = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] != NodeKind::kPin) number[node] = next++;
  }
  Json terminals = Json::array();
  for (const cost::Terminal& terminal : nets.terminals) {
    Json entry = Json::array({number[terminal.node]});
    if (terminal.offset_um != Point{}) {
      entry.push(rounded(terminal.offset_um.x)).push(rounded(terminal.offset_um.y));
    }
    terminals.push(std::move(entry));
  }
  Json described;
  described.set("terminals", std::move(terminals)).set("start", nets.start);
  described.set("members", nets.members)
      .set("weight", nets.weight)
      .set("name", describe_names(nets.names));
  return described;
}

Json describe_heat(const HeatMap& map, const Rounder& lengths) {
  const Rounder rounded(1, 3);
  Json values = Json::array();
  for (const double value : map.values) values.push(rounded(value));
  return Json::object({{"name", map.name},
                       {"box", lengths(map.box_um)},
                       {"columns", map.grid.columns},
                       {"rows", map.grid.rows},
                       {"fullScale", map.full_scale()},
                       {"values", values}});
}

Json describe_scene(const Scene& scene, const Rounder& rounded) {
  const Netlist& netlist = scene.nodes;
  const Placement& placement = scene.placement;
  Json figures = Json::array();
  for (const auto& [label, value] : scene.figures) {
    figures.push(Json::array({label, value}));
  }
  Json legend = Json::array();
  for (const auto& [style, text] : legend_of(scene)) legend.push(Json::array({style, text}));
  Json regions = Json::array();
  for (const auto& [kind, box, label] : scene.regions) {
    regions.push(
        Json::object({{"kind", kind}, {"box", rounded(box)}, {"label", printable(label)}}));
  }
  Json heat = Json::array();
  for (const std::optional<HeatMap>& map : scene.heat)
    heat.push(map ? describe_heat(*map, rounded) : Json());
  Json described = Json::object({{"title", printable(scene.title)},
                                 {"canvas", rounded(scene.canvas_um)},
                                 {"shown", rounded(scene.shown_um())},
                                 {"columns", scene.grid.columns},
                                 {"rows", scene.grid.rows},
                                 {"figures", figures},
                                 {"legend", legend},
                                 {"regions", regions},
                                 {"heat", heat}});
  described.set("violations", describe_findings(scene.violations, rounded));
  described.set("hotSpots", describe_findings(scene.hot_spots, rounded));
  described.set("paths", describe_findings(scene.paths, rounded))
      .set("routes", describe_routes(scene.routes));
  // An unplaced node's NaN becomes null.
  described.set("x", column(netlist, [&](NodeId n) { return rounded(placement.centre_um[n].x); }));
  described.set("y", column(netlist, [&](NodeId n) { return rounded(placement.centre_um[n].y); }));
  described.set("turn", column(netlist, [&](NodeId n) { return int(placement.orientation[n]); }));
  described.set("fixed", column(netlist, [&](NodeId n) { return int(placement.fixed[n]); }));
  described.set("atFault", column(netlist, [&](NodeId n) { return int(scene.at_fault[n]); }));
  return described;
}

Json describe_curve(const Curve& curve) {
  Json samples = Json::array();
  for (const auto& [seconds, moves, cost] : curve.samples) {
    samples.push(Json::object({{"seconds", seconds}, {"moves", moves}, {"cost", cost}}));
  }
  return Json::object({{"name", printable(curve.name)}, {"samples", samples}});
}

// Without a '<', no name can close the script element or open a comment in it.
void write_inert(OutputFile& out, const Json& data) {
  const std::string text = data.dump();
  std::string_view separator;
  for (const std::string_view piece : split(text, '<')) {
    out.write(std::exchange(separator, "\\u003c"));
    out.write(piece);
  }
}

}  // namespace

void write_html(OutputFile& out, std::span<const Scene> scenes, std::span<const Curve> curves,
                Heat shown) {
  const Scene& first = scenes.front();
  const Size canvas = first.canvas_um.size();
  const Rounder rounded(std::max(canvas.width, canvas.height), 7);
  std::string title;
  Json described_scenes = Json::array();
  for (const Scene& scene : scenes) {
    title += (title.empty() ? "" : " and ") + scene.title;
    described_scenes.push(describe_scene(scene, rounded));
  }
  Json described_curves = Json::array();
  for (const Curve& curve : curves) described_curves.push(describe_curve(curve));
  Json palette = Json::array();
  for (int step = 0; step < kPaletteSize; ++step) {
    palette.push(heat_colour(step / (kPaletteSize - 1.0)));
  }
  Json data = Json::object({{"firstHeat", int(shown)}, {"palette", palette}});
  data.set("nodes", describe_nodes(first.nodes, rounded));
  data.set("nets", describe_nets(first.nodes, first.wiring, rounded));
  data.set("modules", Json::object({{"names", describe_names(first.hierarchy.names)},
                                    {"parents", first.hierarchy.parents},
                                    {"moduleOf", first.hierarchy.module_of}}));
  data.set("scenes", std::move(described_scenes)).set("curves", std::move(described_curves));

  out.print(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
<style>
{}</style>
{}<script type="application/json" id="data">)",
            escape_markup(title.empty() ? "placement" : title), kStyle, kBody);
  write_inert(out, data);
  out.print("</script>\n<script type=\"module\">\n{}main();\n</script>\n</html>\n", kScript);
}

}  // namespace wireloom::view
