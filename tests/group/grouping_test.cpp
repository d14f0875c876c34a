#include "wireloom/group/grouping.h"

#include <doctest/doctest.h>

#include <map>
#include <set>

#include "support/cell_designs.h"
#include "support/shell.h"
#include "wireloom/base/random.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/group/constraints.h"
#include "wireloom/group/fixed_groups.h"
#include "wireloom/group/grid_legaliser.h"
#include "wireloom/group/regroup.h"
#include "wireloom/group/ungroup.h"
#include "wireloom/partition/files/blocks.h"
#include "wireloom/partition/files/hmetis.h"

namespace wireloom::group {
namespace {

using testing::public_data;

Design load(const std::string& netlist, const std::string& plc = "") {
  formats::DesignSource source;
  source.netlist = public_data(netlist);
  if (!plc.empty()) source.plc = public_data(plc);
  return formats::load_design(source);
}

// The weight of the nets on each set of two or more macros, ports and hard pins.
std::map<std::set<NodeId>, double> net_weights(const Netlist& netlist,
                                               const std::function<NodeId(NodeId)>& stands_for) {
  std::map<std::set<NodeId>, double> weights;
  for (NetId net = 0; net < netlist.net_count(); ++net) {
    std::set<NodeId> ends;
    for (const NodeId node : netlist.net(net)) ends.insert(stands_for(node));
    if (ends.size() > 1) weights[ends] += netlist.net_weight[net];
  }
  return weights;
}

void check_invariants(const Design& flat, const Grouping& result) {
  const Netlist& clustered = result.clustered.design.netlist;
  const ClusterMap& map = result.clustered.map;
  std::map<NodeId, double> cell_area;
  for (NodeId node = 0; node < flat.netlist.node_count(); ++node) {
    if (flat.netlist.kind[node] == NodeKind::kCell) {
      cell_area[map[node]] += flat.netlist.size_um[node].area();
    } else {
      REQUIRE(clustered.name[map[node]] == flat.netlist.name[node]);
    }
  }
  CHECK(cell_area.size() == count_nodes(clustered).soft_macros);
  for (const auto& [soft, area] : cell_area) {
    REQUIRE(clustered.size_um[soft].area() * result.summary.utilisation == doctest::Approx(area));
  }
  const auto soft_owner = [&](NodeId node) {
    const NodeId owner = clustered.owner[node];
    return clustered.kind[owner] == NodeKind::kSoftMacro ? owner : node;
  };
  const bool same_nets = net_weights(flat.netlist, [&](NodeId node) { return map[node]; }) ==
                         net_weights(clustered, soft_owner);
  CHECK(same_nets);
}

TEST_CASE("hMETIS's partition of Ariane gives the published groups and netlist") {
  if (testing::skip_without_public_data("partition/ariane133.part.647.gz")) return;
  Design flat = load("placement/ariane133_ng45/flat.pb.txt.gz");
  flat.settings.canvas_um = {1433.406, 1433.406};  // Circuit Training passes over the file's own.
  flat.settings.grid = {24, 21};
  const auto blocks = [&](const std::string& name) {
    return partition::read_fixed(InputFile(public_data("partition/" + name)),
                                 flat.netlist.node_count(), 2000);
  };
  Options options;
  options.supplied_partition = [&](const PartitionJob&) { return blocks("ariane133.part.647.gz"); };
  const Grouping result = group_cells(flat, options);

  OutputFile hypergraph = OutputFile::in_memory();
  partition::write_hmetis(hypergraph, result.job.hypergraph);
  CHECK((hypergraph.text() == testing::read_file(public_data("partition/ariane133.hgr.gz"))));
  CHECK(result.job.fixed == blocks("ariane133.fix.gz"));
  CHECK(result.job.blocks == 647);
  CHECK(result.summary.dropped_nets == std::vector<std::string>{"clk_i"});
  CHECK(result.summary.cut == 20480);
  CHECK(result.summary.km1 == 38586);
  CHECK(result.summary.after_partition == 792);
  CHECK(result.summary.after_break_up == 1163);
  CHECK(result.summary.after_merge == 854);
  CHECK(result.groups == blocks("ariane133.groups.gz"));

  const Design published = load("placement/ariane133_ng45/netlist.pb.txt.gz");
  const Design& ours = result.clustered.design;
  REQUIRE(ours.netlist.name == published.netlist.name);
  CHECK(ours.netlist.net_start == published.netlist.net_start);
  CHECK(ours.netlist.net_nodes == published.netlist.net_nodes);
  CHECK(ours.netlist.net_weight == published.netlist.net_weight);
  double worst_um = 0;
  for (NodeId node = 0; node < ours.netlist.node_count(); ++node) {
    if (ours.netlist.kind[node] != NodeKind::kSoftMacro) continue;
    const Box a = box_um(ours.netlist, ours.placement, node);
    const Box b = box_um(published.netlist, published.placement, node);
    worst_um = std::max({worst_um, std::abs(a.x0 - b.x0), std::abs(a.y1 - b.y1)});
  }
  CHECK(worst_um < 2e-4);
}

TEST_CASE("the grid legaliser repeats Google's choices on Ariane") {
  const std::string netlist = "placement/ariane133_ng45/netlist.pb.txt.gz";
  if (testing::skip_without_public_data(netlist)) return;
  Design design = load(netlist, "placement/ariane133_ng45/initial.plc");
  legalise_on_grid(design);
  const Design published = load(netlist, "placement/ariane133_ng45/legalized.plc");
  int elsewhere = 0;
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    const Point away = design.placement.centre_um[node] - published.placement.centre_um[node];
    if (is_macro(design.netlist.kind[node]) && std::hypot(away.x, away.y) > 0.01) ++elsewhere;
  }
  CHECK(elsewhere == 0);
}

TEST_CASE("grouping keeps every cell, its area and its nets, placed or not") {
  for (const bool placed : {true, false}) {
    for (const int groups : {1, 12, 5000}) {
      CAPTURE(placed);
      CAPTURE(groups);
      Design flat = testing::mesh_design(20, 2);
      if (!placed) testing::unplace_cells(flat);
      Options options;
      options.groups = groups;
      const Grouping result = group_cells(flat, options);
      CHECK(result.summary.used_positions == placed);
      check_invariants(flat, result);
    }
  }
}

TEST_CASE("unplaced cells form clusters of like area that cut few nets") {
  Design flat = testing::mesh_design(32, 0);
  for (Point& centre : flat.placement.centre_um) centre = kUnplaced;
  Options options;
  options.groups = 16;
  options.imbalance = 0.1;
  const Grouping result = group_cells(flat, options);
  const Netlist& clustered = result.clustered.design.netlist;
  CHECK(count_nodes(clustered).soft_macros == 16);
  for (const Size size : clustered.size_um) {
    CHECK(size.area() <= 1.11 * total_area_um2(clustered) / 16);
  }
  // Sixteen squares would cut 183 nets; a random split nearly all 1,023.
  CHECK(result.summary.cut < 220);
}

TEST_CASE("cells in a heap or at random count as unplaced") {
  Design flat = testing::mesh_design(20, 0);
  CHECK(cells_are_laid_out(FlatDesign(flat, 500)));
  Design strewn = flat;
  RandomStream(1).shuffle(strewn.placement.centre_um);
  CHECK_FALSE(cells_are_laid_out(FlatDesign(strewn, 500)));
  for (Point& centre : flat.placement.centre_um) centre = centre * 0.1;
  CHECK_FALSE(cells_are_laid_out(FlatDesign(flat, 500)));
}

TEST_CASE("ports group by side and pitch, and take in the cells next to them") {
  Design design;
  design.settings.canvas_um = {100, 100};
  const std::vector<Point> ports = {{0, 30}, {0, 41}, {0, 39}, {50, 100}, kUnplaced};
  for (std::size_t i = 0; i < ports.size(); ++i) design.netlist.add_node("p", NodeKind::kPort);
  const NodeId near = design.netlist.add_node("near", NodeKind::kCell, {1, 1});
  const NodeId far = design.netlist.add_node("far", NodeKind::kCell, {1, 1});
  design.netlist.add_net(near, std::vector<NodeId>{3, 1, far});
  design.placement.resize(design.netlist.node_count());
  std::ranges::copy(ports, design.placement.centre_um.begin());
  const FlatDesign flat(design, 500);
  CHECK(fixed_groups(flat, {10, 10}, 0) == Groups{1, 2, 1, 0, -1, -1, -1});
  CHECK(fixed_groups(flat, {10, 10}, 1) == Groups{1, 2, 1, 0, -1, 2, -1});
  CHECK(fixed_groups(flat, {10, 10}, 2) == Groups{1, 2, 1, 0, -1, 2, 2});
}

TEST_CASE("a cell on no net joins the nearest connected cell") {
  Design design = testing::mesh_design(10, 0);
  const NodeId connected = design.netlist.node_count();
  for (NodeId beside = 0; beside < 100; ++beside) {
    const NodeId tap = design.netlist.add_node("tap", NodeKind::kCell, {1, 1});
    design.placement.resize(tap + 1);
    design.placement.centre_um[tap] = design.placement.centre_um[beside] + Point{0.3, -0.4};
  }
  Groups groups(design.netlist.node_count());
  for (NodeId node = 0; node < groups.size(); ++node) groups[node] = static_cast<GroupId>(node);
  adopt_loose_cells(FlatDesign(design, 500), groups);
  for (NodeId beside = 0; beside < 100; ++beside) CHECK(groups[connected + beside] == beside);
}

TEST_CASE("designs without nets, cells or anything still group") {
  Design design;
  design.settings.canvas_um = {10, 10};
  check_invariants(design, group_cells(design, {}));
  design.netlist.add_node("macro", NodeKind::kHardMacro, {2, 2});
  design.placement.resize(1);
  check_invariants(design, group_cells(design, {}));
  for (const char* name : {"a", "b", "c"}) design.netlist.add_node(name, NodeKind::kCell, {1, 1});
  design.placement.resize(4);
  check_invariants(design, group_cells(design, {}));
  design.netlist.add_node("Grp_mine", NodeKind::kSoftMacro, {1, 1});
  design.placement.resize(5);
  CHECK_THROWS_AS(group_cells(design, {}), UsageError);
}

TEST_CASE("the default utilisation rises when the clusters would not fit") {
  Design flat = testing::mesh_design(10, 0);
  const double cells_um2 = total_area_um2(flat.netlist);
  const NodeId pad = flat.netlist.add_node("pad", NodeKind::kHardMacro, {20, 20});
  flat.placement.resize(pad + 1);
  flat.placement.centre_um[pad] = {-10, 0};  // Off the canvas, so it takes no room.
  flat.placement.fixed[pad] = 1;
  flat.settings.canvas_um = {100, cells_um2 / 0.45 / 100};
  CHECK(group_cells(flat, {}).summary.utilisation == 0.5);
  flat.settings.canvas_um = {100, cells_um2 / 0.7 / 100};
  CHECK(group_cells(flat, {}).summary.utilisation == doctest::Approx(0.88));
}

TEST_CASE("ungrouping moves cells and macros, but nothing that is fixed") {
  Design flat = testing::mesh_design(10, 1);
  flat.placement.fixed[7] = 1;
  const Placement before = flat.placement;
  Options options;
  options.groups = 4;
  ClusteredDesign clustered = group_cells(flat, options).clustered;
  Placement& placed = clustered.design.placement;
  for (NodeId node = 0; node < placed.centre_um.size(); ++node) {
    placed.centre_um[node] = {1.0 * node, 2};
    placed.orientation[node] = Orientation::kFS;
  }
  ungroup(clustered.design, clustered.map, flat);
  for (NodeId node = 0; node < flat.netlist.node_count(); ++node) {
    if (flat.netlist.kind[node] == NodeKind::kPin) continue;
    const bool moves = is_movable(flat.netlist, before, node);
    CHECK(flat.placement.centre_um[node] ==
          (moves ? Point{1.0 * clustered.map[node], 2} : before.centre_um[node]));
    CHECK((flat.placement.orientation[node] == Orientation::kFS) ==
          (flat.netlist.kind[node] == NodeKind::kHardMacro));
  }
  flat.settings.canvas_um.width += 1;
  CHECK_THROWS_AS(ungroup(clustered.design, clustered.map, flat), UsageError);
}

TEST_CASE("boundary spacing lines the canvas and its missing parts") {
  Settings settings;
  settings.canvas_um = {100, 50};
  settings.blockages = {{{80, 40, 100, 50}, 1}, {{10, 10, 20, 20}, 0.99}};
  add_boundary_spacing(settings, {3, 0});
  const std::vector<Blockage> added(settings.blockages.begin() + 2, settings.blockages.end());
  CHECK(added == std::vector<Blockage>{
                     {{0, 0, 3, 50}, 0.1}, {{97, 0, 100, 50}, 0.1}, {{77, 40, 80, 50}, 0.1}});
}

TEST_CASE("macros are fixed by their whole name") {
  Design design = testing::mesh_design(10, 2);
  CHECK_THROWS_AS(fix_macros_matching(design, "ram"), UsageError);
  CHECK_THROWS_AS(fix_macros_matching(design, "ram("), UsageError);
  fix_macros_matching(design, "r.*1");
  for (NodeId node = 0; node < design.netlist.node_count(); ++node) {
    CHECK((design.placement.fixed[node] == 1) == (design.netlist.name[node] == "ram1"));
  }
}

}  // namespace
}  // namespace wireloom::group
