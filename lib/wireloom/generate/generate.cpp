#include "wireloom/generate/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "wireloom/base/error.h"
#include "wireloom/base/random.h"
#include "wireloom/base/resources.h"
#include "wireloom/generate/circuit.h"

namespace wireloom::generate {
namespace {

constexpr double kShelfGapUm = 0.1;

Options with_counts(Options options) {
  options.cells = options.cells.value_or(600 * std::max(2, options.macros));
  options.clusters = options.clusters.value_or(std::max(1, *options.cells / 110));
  options.ports = options.ports.value_or(static_cast<int>(1.6 * std::sqrt(*options.cells)));
  if (*options.clusters > *options.cells) {
    throw UsageError(
        fmt::format("{} cells cannot form {} clusters", *options.cells, *options.clusters));
  }
  require_memory(300.0 * *options.cells + 10'000.0 * options.macros + 200.0 * *options.ports,
                 "the design");
  return options;
}

double rounded(double um) { return std::round(um * 1000) / 1000; }

// Puts the hard macros on shelves, tallest first. False if they do not fit.
bool shelve(Design& design) {
  const Netlist& netlist = design.netlist;
  std::vector<NodeId> macros;
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kHardMacro) macros.push_back(node);
  }
  std::stable_sort(macros.begin(), macros.end(), [&](NodeId a, NodeId b) {
    return netlist.size_um[a].height > netlist.size_um[b].height;
  });
  const Size canvas = design.settings.canvas_um;
  Point corner = {kShelfGapUm, kShelfGapUm};
  double top = 0;
  for (const NodeId macro : macros) {
    const Size size = netlist.size_um[macro];
    if (corner.x + size.width > canvas.width - kShelfGapUm)
      corner = {kShelfGapUm, top + kShelfGapUm};
    design.placement.centre_um[macro] = {rounded(corner.x + size.width / 2),
                                         rounded(corner.y + size.height / 2)};
    corner.x += size.width + kShelfGapUm;
    top = std::max(top, corner.y + size.height);
    if (corner.x > canvas.width || top > canvas.height - kShelfGapUm) return false;
  }
  return true;
}

// Ports go evenly around the edge, in order; clusters and cells go anywhere.
void scatter(Design& design, int ports, RandomStream& random) {
  const double side = design.settings.canvas_um.width;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    const NodeKind kind = design.netlist.kind[node];
    Point& centre = design.placement.centre_um[node];
    if (kind == NodeKind::kPort) {
      const double turn = 4 * (node + 0.5) / ports;
      const double along = rounded(std::fmod(turn, 1) * side);
      const double back = rounded(side - along);
      centre = std::array<Point, 4>{
          {{0, along}, {along, side}, {side, back}, {back, 0}}}[static_cast<int>(turn)];
      design.netlist.side[node] = nearest_side(centre, design.settings.canvas_um);
      design.placement.fixed[node] = 1;
    } else if (kind == NodeKind::kSoftMacro || kind == NodeKind::kCell) {
      const auto anywhere = [&](double extent) {
        return rounded(random.uniform(extent / 2 + 0.001, side - extent / 2 - 0.001));
      };
      centre = {anywhere(design.netlist.size_um[node].width),
                anywhere(design.netlist.size_um[node].height)};
    }
  }
}

}  // namespace

Design generate(const Options& given) {
  const Options options = with_counts(given);
  const Hierarchy hierarchy(*options.cells, options.seed);
  Design design;
  design.netlist = make_circuit(options, hierarchy);
  double area_um2 = 0;
  double widest_cell_um = 0;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    const Size size = design.netlist.size_um[node];
    const bool cell = design.netlist.kind[node] == NodeKind::kCell;
    area_um2 += size.area() * (cell ? kClusterBloat : 1);
    if (cell) widest_cell_um = std::max(widest_cell_um, size.width);
  }
  if (!options.flat)
    design.netlist = cluster_circuit(design.netlist, hierarchy.cut_into(*options.clusters));
  design.placement.resize(design.netlist.node_count());

  Settings& settings = design.settings;
  const int grid_side =
      std::clamp(static_cast<int>(std::sqrt(0.65 * (*options.clusters + options.macros))), 10, 128);
  settings.grid = settings.congestion_grid = {grid_side, grid_side};
  settings.routes = {12.589, 14.281};  // Of NanGate45, and of its memories.
  settings.macro_routes = {7.143, 8.835};
  settings.block = "generated";
  double side = std::max(std::sqrt(area_um2 / options.utilisation), widest_cell_um);
  do {
    side = std::ceil(side * 100 + 1) / 100;
    settings.canvas_um = {side, side};
    side *= 1.01;
  } while (!shelve(design));
  RandomStream random(options.seed, {2});
  scatter(design, *options.ports, random);
  return design;
}

}  // namespace wireloom::generate
