#include "wireloom/view/layers.h"

#include <algorithm>

#include "wireloom/base/svg.h"
#include "wireloom/netlist/grid.h"

namespace wireloom::view {

const std::string_view kLayerStyle = R"(
.canvas{fill:none;stroke:#222;stroke-width:1.5}
.grid{fill:none;stroke:#000;stroke-opacity:.08}
.core{fill:none;stroke:#999}
.guide{fill:#c9a800;fill-opacity:.08;stroke:#c9a800;stroke-width:2;stroke-dasharray:5 3}
.violation{fill:#d6006f;fill-opacity:.3;stroke:#d6006f;stroke-width:2}
.hot-spot{fill:none;stroke:#1432ff;stroke-width:2;pointer-events:all}
.path{fill:none;stroke:#3b1fa8;stroke-width:2;stroke-linejoin:round}
.blockage{fill:#555;fill-opacity:.35;stroke:#555;stroke-dasharray:4 3}
.keep-out{fill:#c0392b;fill-opacity:.2;stroke:#c0392b;stroke-dasharray:4 3}
.fence{fill:#089;fill-opacity:.06;stroke:#089;stroke-width:2;stroke-dasharray:5 3}
.halo{fill:#5b8fd6;fill-opacity:.2;stroke:#5b8fd6;stroke-dasharray:4 3}
.cell{fill:#2e9e6b;fill-opacity:.55}
.soft{fill:#2e9e6b;fill-opacity:.3;stroke:#1d6b47;stroke-width:.4}
.hard{fill:#5b8fd6;fill-opacity:.8;stroke:#173a6b}
.hard.fixed{fill:#8a8f98;stroke:#333}
.illegal,.hard.illegal{stroke:#d6006f;stroke-width:2.5}
.origin{fill:#173a6b;pointer-events:none}
.port{fill:#7a2fb0}
.heated .hard,.heated .soft,.heated .keep-out,.heated .fence,.heated .halo{fill:none}
.heated .soft{opacity:.45}
.heated .cell{opacity:.2}
.heated .key.soft,.heated .key.cell{opacity:1}
.key.soft{stroke-width:1.2}
.hard{pointer-events:all}
.hard:hover,.soft:hover,.port:hover{fill:#ffd23f;fill-opacity:.8}
)";

namespace {

void draw_grid(OutputFile& out, const Scene& scene, const Viewport& viewport) {
  const Point low = viewport.to_pixels({scene.canvas_um.x0, scene.canvas_um.y0});
  const Point high = viewport.to_pixels({scene.canvas_um.x1, scene.canvas_um.y1});
  const auto [columns, rows] = scene.grid;
  out.write(R"(<path class="grid" d=")");
  for (int column = 1; column < columns; ++column)
    out.print("M{:.2f} {:.2f}V{:.2f}", std::lerp(low.x, high.x, 1.0 * column / columns), low.y,
              high.y);
  for (int row = 1; row < rows; ++row)
    out.print("M{:.2f} {:.2f}H{:.2f}", low.x, std::lerp(low.y, high.y, 1.0 * row / rows), high.x);
  out.print("\"/>\n<rect class=\"canvas\" {}/>\n", viewport.rectangle(scene.canvas_um));
}

// Every violation and hot spot, large enough to see, and the worst path.
void draw_findings(OutputFile& out, const Scene& scene, const Viewport& viewport) {
  constexpr double kLeastPixels = 6;
  const double least_um = kLeastPixels * scene.shown_um().size().width / viewport.size().width;
  const auto draw = [&](const Finding& finding, std::string_view style) {
    const Box box =
        hull(Box::around(finding.points_um[0], {}), Box::around(finding.points_um[1], {}));
    out.print("<rect class=\"{}\" {}><title>{}</title></rect>\n", style,
              viewport.rectangle(hull(box, Box::around(box.centre(), {least_um, least_um}))),
              escape_markup(finding.text));
  };
  for (const Finding& spot : scene.hot_spots) draw(spot, "hot-spot");
  for (const Finding& violation : scene.violations) draw(violation, "violation");
  if (scene.paths.empty()) return;
  out.write(R"(<polyline class="path" points=")");
  for (const Point pin : scene.paths[0].points_um)
    out.print("{:.2f},{:.2f} ", viewport.to_pixels(pin).x, viewport.to_pixels(pin).y);
  out.print("\"><title>{}</title></polyline>\n", escape_markup(scene.paths[0].text));
}

// A flat netlist has too many cells for an element each.
void draw_cells(OutputFile& out, const Scene& scene, const Viewport& viewport) {
  constexpr int kCellsInOnePath = 2000;
  int drawn = 0;
  for (NodeId node = 0; node < scene.nodes.node_count(); ++node) {
    if (scene.nodes.kind[node] != NodeKind::kCell || !scene.placement.is_placed(node)) continue;
    if (drawn % kCellsInOnePath == 0)
      out.print(R"({}<path class="cell" d=")", drawn > 0 ? "\"/>\n" : "");
    ++drawn;
    const Box box = box_um(scene.nodes, scene.placement, node);
    const Point corner = viewport.to_pixels({box.x0, box.y1});
    const Point size = viewport.to_pixels({box.x1, box.y0}) - corner;
    out.print("M{:.1f} {:.1f}h{:.2f}v{:.2f}h{:.2f}z", corner.x, corner.y, size.x, size.y, -size.x);
  }
  if (drawn > 0) out.write("\"/>\n");
}

// A triangle in the corner that is the lower left under orientation N.
void draw_origin(OutputFile& out, const Box& box, Orientation orientation,
                 const Viewport& viewport) {
  const Point way = turned({-1, -1}, orientation);
  const Point corner =
      viewport.to_pixels({way.x < 0 ? box.x0 : box.x1, way.y < 0 ? box.y0 : box.y1});
  const Point half = viewport.to_pixels(box.centre()) - corner;
  const double leg = std::min({7.0, std::abs(half.x), std::abs(half.y)});
  out.print("<path class=\"origin\" d=\"M{:.2f} {:.2f}h{:.2f}l{:.2f} {:.2f}z\"/>\n", corner.x,
            corner.y, -way.x * leg, way.x * leg, way.y * leg);
}

void draw_macro(OutputFile& out, const Scene& scene, NodeId node, bool illegal,
                const Viewport& viewport) {
  const Size size = scene.nodes.size_um[node];
  const Point centre = scene.placement.centre_um[node];
  const Box box = Box::around(centre, size);
  const bool hard = scene.nodes.kind[node] == NodeKind::kHardMacro;
  const Orientation orientation = scene.placement.orientation[node];
  out.print(R"(<rect class="{}{}{}" data-node="{}" {}><title>{})", hard ? "hard" : "soft",
            scene.placement.fixed[node] != 0 ? " fixed" : "", illegal ? " illegal" : "", node,
            viewport.rectangle(box), escape_markup(scene.nodes.name[node]));
  out.print("\n{:g} x {:g} at ({:g}, {:g}) {}</title></rect>\n", size.width, size.height, centre.x,
            centre.y, hard ? orientation_name(orientation) : "");
  if (hard) draw_origin(out, box, orientation, viewport);
}

}  // namespace

Viewport::Viewport(const Box& shown_um, Point corner, double extent)
    : shown_um_(shown_um),
      corner_(corner),
      scale_(extent / std::max(shown_um.size().width, shown_um.size().height)) {}

std::string Viewport::rectangle(const Box& um) const {
  const Point corner = to_pixels({um.x0, um.y1});
  return fmt::format(R"(x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}")", corner.x, corner.y,
                     um.size().width * scale_, um.size().height * scale_);
}

void draw_heat(OutputFile& out, const HeatMap& map, const Viewport& viewport) {
  const auto [x, y] = Grid(map.box_um.size(), map.grid);
  const double full_scale = map.full_scale();
  out.write("<g shape-rendering=\"crispEdges\">\n");
  for (int row = 0; row < y.count; ++row) {
    for (int column = 0; column < x.count; ++column) {
      const double value = map.values[row * x.count + column];
      const Box box =
          Box::around({map.box_um.x0 + x.centre_um(column), map.box_um.y0 + y.centre_um(row)},
                      {x.pitch_um, y.pitch_um});
      out.print("<rect {} fill=\"{}\"><title>{} {:.3f}</title></rect>\n", viewport.rectangle(box),
                heat_colour(value / full_scale), map.name, value);
    }
  }
  out.write("</g>\n");
}

void draw_scene(OutputFile& out, const Scene& scene, const Viewport& viewport) {
  draw_grid(out, scene, viewport);
  for (const Region& region : scene.regions) {
    out.print("<rect class=\"{}\" {}><title>{}</title></rect>\n", region.kind,
              viewport.rectangle(region.box_um), escape_markup(region.label));
  }
  draw_cells(out, scene, viewport);
  for (const NodeKind kind : {NodeKind::kHardMacro, NodeKind::kSoftMacro, NodeKind::kPort}) {
    for (NodeId node = 0; node < scene.nodes.node_count(); ++node) {
      if (scene.nodes.kind[node] != kind || !scene.placement.is_placed(node)) continue;
      if (kind != NodeKind::kPort) {
        draw_macro(out, scene, node, scene.at_fault[node], viewport);
        continue;
      }
      const Point at = viewport.to_pixels(scene.placement.centre_um[node]);
      out.print(R"(<circle class="port" data-node="{}" cx="{:.2f}" cy="{:.2f}" r="2.5">)", node,
                at.x, at.y);
      out.print("<title>{}</title></circle>\n", escape_markup(scene.nodes.name[node]));
    }
  }
  draw_findings(out, scene, viewport);
}

}  // namespace wireloom::view
