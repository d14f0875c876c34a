#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

#include "plcserver/conversation.h"
#include "support/designs.h"
#include "support/shell.h"
#include "wireloom/base/text.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/plcserver/queries.h"

namespace wireloom::testing {
namespace {

std::string quoted(const std::string& text) { return Json(text).dump(); }

// Port 0 is fixed at (0.5, 4). Macro 1 is 14 x 18 at (33, 21), and cluster 2 is at (15, 28).
std::unique_ptr<Conversation> worked_example() {
  auto plc = std::make_unique<Conversation>(testdata("cost-cases/worked_example/netlist.pb.txt"));
  plc->tell("SetCanvasSize", "50, 32");
  plc->tell("SetPlacementGrid", "5, 4.0");
  plc->tell("SetRoutesPerMicron", "2, 4");
  plc->tell("SetMacroRoutingAllocation", "0.5, 1.5");
  plc->tell("RestorePlacement", quoted(testdata("cost-cases/worked_example/placement.plc")));
  return plc;
}

std::string state_of(Conversation& plc) {
  OutputFile out = OutputFile::in_memory();
  formats::write_plc(out, plc.session().design());
  return out.text() + plc.text("GetFakeNets") + plc.text("GetNodeMask", "2") +
         plc.text("GetCongestionCost") + plc.text("GetWirelength") + plc.text("HasAreaConstraint");
}

TEST_CASE("a bad call is refused with its cause and changes nothing") {
  struct Case {
    std::string method, arguments, message;
  };
  const std::vector<Case> cases = {
      {"GetPower", "", "unknown method 'GetPower'"},
      {"PlaceNode", "1", "expected 2 arguments, found 1"},
      {"UpdateNodeCoords", "1, 2, 3, true, 5", "expected 3 or 4 arguments, found 5"},
      {"PlaceNode", "7, 0", "no node 7"},
      {"PlaceNode", "-1, 0", "no node -1"},
      {"PlaceNode", "1.5, 0", "expected a whole number, found 1.5"},
      {"PlaceNode", "1e300, 0", "expected a whole number from"},
      {"PlaceNode", "2, 20", "from 0 to 19, found 20"},
      {"PlaceNode", R"("nobody", 0)", "no node is named 'nobody'"},
      {"PlaceNode", "null, 0", "found None"},
      {"UnplaceNode", "0", "'io[1]' is fixed"},
      {"FixNodeCoord", "3", "is a pin"},
      {"UpdateMacroOrientation", R"(1, "up")", "found 'up'"},
      {"SetCanvasSize", "10, 0", "found 0"},
      {"SetCongestionGrid", "4, 100000", "from 1 to 4096"},
      {"SetRoutesPerMicron", "1, 0", "found 0"},
      {"CreateBlockage", "5, 5, 1, 9, 1", "lower left corner first"},
      {"CreateBlockage", "0, 0, 9, 9, 2", "from 0 to 1"},
      {"AddAreaConstraint", "[2, 9], [0, 0, 5, 5]", "no node 9"},
      {"AddFakeNet", "1, [1, 9]", "no node 9"},
      {"DisconnectNets", "[0, 9]", "no node 9"},
      {"OptimizeStdcells", "true, true, false, true, false, 1, [], [], [], []", "log_scale_conns"},
      {"OptimizeStdcells", "true, true, false, false, false, 1, [1], [], [], []", "one length"},
      {"RestorePlacement", R"("/no/such.plc")", "/no/such.plc"},
      {"RestorePlacement", quoted(testdata("cost-cases/random_wide/placement.plc")), "netlist"},
      {"SavePlacement", R"("/no/such/folder.plc")", "/no/such/folder.plc"},
      {"SavePlacementPnr", R"("a.tcl", "", "", "icc2", "p")", "found 'icc2'"},
  };
  const auto plc = worked_example();
  const std::string before = state_of(*plc);
  for (const Case& c : cases) {
    const std::string message = plc->refusal(c.method, c.arguments);
    CAPTURE(c.method);
    CAPTURE(message);
    CHECK(contains(message, c.message));
    CHECK(state_of(*plc) == before);
  }
}

TEST_CASE("after any calls the costs are those of a fresh evaluation") {
  const std::array<std::string, 12> values = {"0",    "1",    "2",   "3",      "6",      "13",
                                              "30.5", "true", "[0]", "[1, 6]", R"("S")", "-1"};
  std::vector<std::string_view> names = plcserver::method_names();
  std::erase_if(names, [](std::string_view name) { return name.starts_with("Save"); });
  std::ranges::sort(names);
  int changes = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    RandomStream random(seed, {});
    const auto plc = worked_example();
    for (int call = 0; call < 1000; ++call) {
      std::string arguments;
      for (auto count = random.below(4); count > 0; --count) {
        arguments += values[random.below(values.size())] + (count > 1 ? "," : "");
      }
      const double before = plc->session().cost().proxy();
      const std::string name(names[random.below(names.size())]);
      plc->ask(name, arguments);
      CAPTURE(name);
      REQUIRE(plc->session().cost().proxy() == cost::evaluate(plc->session().design()).proxy());
      changes += plc->session().cost().proxy() != before ? 1 : 0;
    }
  }
  CHECK(changes > 50);
}

TEST_CASE("the manual lists every method") {
  const std::string page = read_file(source_path("man/plc-serve.1.md"));
  for (const std::string_view name : plcserver::method_names()) {
    CHECK_MESSAGE(contains(page, "`" + std::string(name) + "`"), name);
  }
}

TEST_CASE("replies are exact and in ASCII") {
  const auto plc = worked_example();
  plc->tell("SetRoutesPerMicron", "70.33, 2");
  CHECK(plc->text("GetRoutesPerMicron") == R"({"__tuple__":true,"items":[70.33,2.0]})");
  plc->tell("SetBlockName", "\"caf\xC3\xA9 {\\\"\"");
  CHECK(plc->text("GetBlockName") == R"("caf\u00e9 {\"")");
  CHECK(plc->text("GetMacroAdjacency") == "[0,3,3,0]");
  CHECK(plc->text("IsNodeSoftMacro", "-1") == "false");
}

TEST_CASE("the lesser costs and the settings that change them") {
  const auto plc = worked_example();
  // Of the 40 loads in the dialogue, three are 0.375 and two are 0.25.
  CHECK(same_reply(plc->ask("GetCongestionCostThreshold", "0.2")["items"],
                   Json::array({5.0 / 40, (3 * 0.175 + 2 * 0.05) / 40})));
  plc->tell("SetCongestionGrid", "2, 2");
  plc->tell("SetPlacementGrid", "3, 3");
  CHECK(plc->ask("GetVerticalRoutingCongestion").items().size() == 4);
  CHECK(plc->ask("GetGridCellsDensity").items().size() == 9);

  // What is left is the port's net, from (0.5, 4) to the pin at (27, 14) and the cluster.
  plc->tell("DisconnectNets", "[6]");
  CHECK(plc->number("GetWirelength") == 26.5 + 24);
  CHECK(plc->number("GetCost") == doctest::Approx(50.5 / 82));
  CHECK(plc->text("GetFanOutsOfNode", "6") == "[]");
}

TEST_CASE("masks obey the spacing and regions") {
  const TempDir dir;
  const auto macro = [](std::string_view name) {
    return node_text(name, {"type=MACRO", "width=10", "height=10"});
  };
  dir.write("n.pb.txt", macro("a") + macro("b"));
  Conversation plc(dir.path("n.pb.txt"));
  plc.tell("SetCanvasSize", "50, 10");
  plc.tell("SetPlacementGrid", "5, 1");
  plc.tell("PlaceNode", "0, 1");
  CHECK(plc.text("GetNodeMask", "1") == "[1,0,1,1,1]");
  plc.session().preferences.macro_spacing_um = {10, 0};
  CHECK(plc.text("GetNodeMask", "1") == "[0,0,0,1,1]");
  plc.tell("AddAreaConstraint", R"(["b"], [35, 0, 50, 10])");
  CHECK(plc.text("GetNodeMask", "1") == "[0,0,0,0,1]");
  CHECK(plc.text("GetAreaConstraint", "1") == "[[35.0,0.0,50.0,10.0]]");
  CHECK(plc.text("GetAreaConstraint", "0") == "[]");
  plc.tell("UpdateNodeCoords", "1, 21, 5");
  CHECK(plc.number("GetOverlapCost") == 40.0 / 500);

  plc.tell("OptimizeStdcells", "true, false, true, false, false, 1, [1], [2], [0], [1]");
  CHECK(plc.session().placement().fixed == std::vector<std::uint8_t>{0, 0});
  CHECK(plc.text("GetNodeLocation", "1") == R"({"__tuple__":true,"items":[23.0,5.0]})");
}

TEST_CASE("placements and scripts are saved") {
  const TempDir dir;
  const auto plc = worked_example();
  plc->tell("OptimizeStdcells", "false, false, false, false, false, 1, [5], [3], [1], [1]");
  plc->tell("SavePlacement", quoted(dir.path("a.plc")) + R"(, "one\ntwo\n")");
  CHECK(dir.read("a.plc") == "# one\n# two\n0 0.5 4 - 1\n1 33 21 FN 0\n2 15 28 N 0\n");
  plc->tell("SavePlacementPnr", quoted(dir.path("a.tcl")) + R"(, "", "", "innovus", "p")");
  CHECK(contains(dir.read("a.tcl"), "\nplaceInstance {top/ram2} 26 12 MY -fixed\n"));
}

TEST_CASE("the masks repeat the choices of Google's legaliser on Ariane") {
  if (skip_without_public_data("placement/ariane133_ng45")) return;
  const std::string folder = public_data("placement/ariane133_ng45/");
  const Design google =
      formats::load_design({folder + "netlist.pb.txt.gz", folder + "legalized.plc", {}});
  Conversation plc(folder + "netlist.pb.txt.gz");
  plcserver::Session& session = plc.session();
  session.edit_settings() = google.settings;
  plc.tell("SetCanvasBoundaryCheck", "false");
  plc.tell("RestorePlacement", quoted(folder + "initial.plc"));

  std::vector<NodeId> macros = plcserver::macro_indices(google.netlist);
  std::ranges::stable_sort(macros, std::greater(),
                           [&](NodeId node) { return google.netlist.size_um[node].area(); });
  const int columns = google.settings.grid.columns;
  std::map<NodeId, int> home;
  for (const NodeId node : macros) {
    const int cell = plcserver::cell_of_node(session, node);
    home[node] = cell < 0 ? columns - 1 : cell;
    session.unplace(node);
  }
  for (const NodeId node : macros) {
    const std::vector<int> mask = plcserver::node_mask(session, node, 0, session.grid().cells());
    std::vector<int> cells(mask.size());
    std::iota(cells.begin(), cells.end(), 0);
    const int best = std::ranges::min(cells, {}, [&, from = home[node]](int cell) {
      return std::pair(-mask[cell], std::abs(cell % columns - from % columns) +
                                        std::abs(cell / columns - from / columns));
    });
    REQUIRE(best == session.grid().cell_of(google.placement.centre_um[node]));
    session.move(node, plcserver::cell_centre_um(session, best));
  }

  plc.tell("RestorePlacement", quoted(folder + "legalized.plc"));
  const plcserver::Adjacency all = plcserver::adjacency(session, true);
  CHECK(all.port_cells.size() == 14);
  CHECK(std::accumulate(all.matrix.begin(), all.matrix.end(), 0.0) == 83'952);
}

}  // namespace
}  // namespace wireloom::testing
