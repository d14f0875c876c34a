#include "cli/convert_support.h"
#include "support/designs.h"
#include "wireloom/base/text.h"
#include "wireloom/formats/floorplan_file.h"

namespace wireloom::testing {
namespace {

// Added up by hand from the sample files, net by net.
constexpr double kChipWirelength = 109.1 + 49.7 + 2 * 44.9 + 13.7 + 74.9 + 59.7;
constexpr double kShelfWirelength = 19 + 2 * 72 + 104.5;

std::string sinks_of(const Design& design, std::string_view driver) {
  std::string names;
  for (NetId net = 0; net < design.netlist.net_count(); ++net) {
    if (design.netlist.name[design.netlist.net(net)[0]] != driver) continue;
    for (const NodeId sink : design.netlist.net(net).subspan(1))
      (names += design.netlist.name[sink]) += ' ';
  }
  return names;
}

TEST_CASE("netlist-convert moves the core to the origin and keeps what bars macros") {
  const Flow flow;
  const Design design = flow.import("convert chip.def");
  CHECK(design.settings.canvas_um == Size{100, 80});
  CHECK(design.settings.blockages == std::vector<Blockage>{{{80, 60, 100, 80}, 1},
                                                           {{88, 0, 100, 10}, 0.99},
                                                           {{0, 70, 10, 80}, 0.6},
                                                           {{78, 58, 100, 60}, 0.99},
                                                           {{78, 60, 80, 78}, 0.99}});
  CHECK(design.settings.routes == Routes{2, 2.5});
  CHECK(design.settings.macro_routes == Routes{0, 2.5});
  const auto at = [&](const char* name) {
    return to_um(
        chip::from_um(position_um(design.netlist, design.placement, node_named(design, name))));
  };
  CHECK(at("bank[0]/ram/clk") == Point{29.9, 22.3});
  CHECK(at("bank[1]/ram/q[0]") == Point{59.9, 43.9});
  CHECK(at("pad/C") == Point{0, 38});
  const NodeId turned_macro = node_named(design, "bank[1]/ram");
  CHECK(design.netlist.size_um[turned_macro] == Size{10, 20});
  CHECK(design.placement.orientation[turned_macro] == Orientation::kS);
  CHECK(design.placement.fixed[turned_macro] == 1);

  const Design die =
      flow.import("convert chip.def --canvas-from die --drop-soft-blockages --free 'bank[1]*'");
  CHECK(die.settings.canvas_um == Size{110, 88});
  CHECK(die.settings.blockages.size() == 2 + 4 + 2);
  CHECK(die.placement.fixed[node_named(die, "bank[1]/ram")] == 0);
  CHECK(die.netlist.kind[node_named(die, "pad")] == NodeKind::kHardMacro);
}

TEST_CASE("netlist-convert --free leaves a ring of pads outside the core, though they are blocks") {
  const Flow flow;
  const std::string convert =
      R"(sed 's/DIEAREA.*/DIEAREA ( -30000 -28000 ) ( 134000 116000 ) ;/
    s/PLACED ( 12000 24000 )/FIXED ( -28000 24000 )/' chip.def >ring.def; convert ring.def --free '*')";
  const Design core = flow.import(convert);
  CHECK(core.placement.fixed[node_named(core, "bank[0]/ram")] == 1);
  CHECK(core.placement.fixed[node_named(core, "bank[1]/ram")] == 0);
  const Design die = flow.import(convert + " --canvas-from die");
  CHECK(die.placement.fixed[node_named(die, "bank[0]/ram")] == 0);
}

TEST_CASE("netlist-convert lets a sink list a cell's second net") {
  const Flow flow;
  const Design design = flow.import("convert chip.def");
  CHECK(sinks_of(design, "ff") == "u2 ");
  CHECK(sinks_of(design, "bank[1]/ram/d[1]") == "ff ");
  CHECK(sinks_of(design, "clk") == "ff bank[0]/ram/clk bank[1]/ram/clk ");
  const Design merged =
      flow.import("convert chip.def --merge-outputs --drop-clocks --drop-net 'd?'");
  CHECK(sinks_of(merged, "ff") == "u2 bank[1]/ram/d[1] ");
  CHECK(sinks_of(merged, "clk") + sinks_of(merged, "u1") == "");
}

TEST_CASE("the report and the floorplan's nets give the design's own wirelength") {
  const Flow flow;
  for (const auto& [command, expected] : {std::pair("convert chip.def", kChipWirelength),
                                          {"netlist-convert shelf.aux", kShelfWirelength}}) {
    CHECK(flow.wirelength(command) == doctest::Approx(expected));
    const Design design = flow.import(command);
    const Floorplan plan = formats::read_floorplan(InputFile(flow.path("net.floorplan")));
    const NodeRules rules = resolve_rules(plan, design.netlist);
    CHECK(wirelength_um(resolve_nets(plan, design.netlist).value(), design.placement,
                        rules.unplaced_port) == doctest::Approx(expected));
  }
}

TEST_CASE("a Bookshelf design may lack its weights, and may be compressed") {
  const Flow flow;
  CHECK(flow.wirelength("rm shelf.wts; gzip shelf.nets; netlist-convert shelf.aux") ==
        doctest::Approx(kShelfWirelength - 72));
}

TEST_CASE("netlist-convert keeps clashing names apart") {
  const Flow flow;
  flow.write("a.def", replaced(replaced(replaced(flow.read("chip.def"), "u1", "clk"), "u2",
                                        R"(bank\[0\]\/ram/clk)"),
                               R"(bank\[1\]/ram)", "Grp_1"));
  const Design design = flow.import("convert a.def");
  CHECK(design.netlist.kind[node_named(design, "clk~2")] == NodeKind::kCell);
  CHECK(design.netlist.kind[node_named(design, "bank[0]/ram/clk~2")] == NodeKind::kCell);
  CHECK(design.netlist.kind[node_named(design, "_Grp_1")] == NodeKind::kHardMacro);
  CHECK(flow.run("convert a.def net.pb.txt net.plc --with-cells --to def").out ==
        flow.read("a.def"));
}

TEST_CASE("netlist-convert recognises formats without names, in any order") {
  const Flow flow;
  const std::string expected = flow.run("convert chip.v floorplan.def").out;
  CHECK(flow.run("gzip <chip.v | netlist-convert <(cat floorplan.def) - <(cat cells.lef tech.lef)")
            .out == expected);
  CHECK(flow.run("convert chip.v floorplan.def | netlist-convert").out == expected);
}

TEST_CASE("any netlist keeps its wirelength as Bookshelf, as made-up LEF and DEF, and in binary") {
  const Flow flow;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    CAPTURE(seed);
    Design design = random_design(seed);
    for (double& weight : design.netlist.net_weight) weight = std::ceil(weight);
    OutputFile out(flow.path("n.pb.txt"));
    formats::write_design_stream(out, design);
    out.commit();
    const double expected = flow.wirelength("netlist-convert n.pb.txt");
    flow.run(
        "for to in n.aux n.def; do netlist-convert n.pb.txt -o $to || exit; done; netlist-convert "
        "n.pb.txt -o n.pb --plc-out n.plc");
    for (const std::string files : {"n.aux", "n.lef n.def", "n.pb n.plc"}) {
      CAPTURE(files);
      CHECK(flow.wirelength("netlist-convert " + files) == doctest::Approx(expected).epsilon(1e-5));
    }
  }
}

TEST_CASE("DEF and Bookshelf turn into each other") {
  const Flow flow;
  flow.run("netlist-convert shelf.aux -o made.def && convert chip.def --scale 1000 -o c.aux");
  CHECK(flow.wirelength("netlist-convert made.lef made.def") == doctest::Approx(kShelfWirelength));
  CHECK(flow.wirelength("netlist-convert c.aux --scale 1000") == doctest::Approx(kChipWirelength));
  CHECK(flow.attempt("netlist-convert shelf.aux -o tech.def").status == 2);
  CHECK(flow.read("tech.lef") == flow_text("tech.lef"));
}

TEST_CASE("the hypergraph has the design's own nets, and its vertices have names") {
  const Flow flow;
  flow.run("netlist-convert shelf.aux --area-weights -o s.hgr");
  CHECK(flow.read("s.names") == "pad\nbig\nsmall\nblock\na\nb\n");
  CHECK(flow.read("s.hgr") == "3 6 11\n1 1 5\n2 5 2 3\n1 6 4\n1\n10\n5\n3\n1\n2\n");
}

TEST_CASE("netlist-convert explains what it cannot do, and writes nothing") {
  const Flow flow;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"convert floorplan.def", "if this is a floorplan, add the Verilog"},
      {"netlist-convert chip.def", "needs its LEF files"},
      {"netlist-convert tech.lef chip.def",
       "no LEF defines 'DFF' (1 instance), 'FILL' (2 instances)"},
      {"convert chip.v --core-size 15,15",
       "macro 'bank[0]/ram' (20 x 10) is larger than the canvas"},
      {"convert chip.def floorplan.def", "are of one kind"},
      {"convert chip.def --plc-out out", "two outputs would go to"},
      {"echo hello | convert", "see --from"},
      {"sed s/bank_1_/other/ floorplan.def | convert chip.v -",
       "the Verilog has no macro 'other/ram'"},
  };
  for (const auto& [command, message] : cases) {
    const Outcome outcome = flow.attempt(command + " -o out");
    CAPTURE(outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, message));
    CHECK_FALSE(flow.has("out"));
  }
}

std::string public_files(std::string_view netlist, std::string_view placement) {
  const std::string folder(netlist.substr(0, netlist.rfind('/')));
  std::string files = fmt::format("$P/{}", netlist);
  if (placement.ends_with(".plc")) return fmt::format("{} $P/{}/{}", files, folder, placement);
  if (netlist.ends_with(".v.gz")) return files + " $P/nangate45/*.lef";
  if (folder.starts_with("openroad")) return files + " $P/openroad/nangate45.lef.gz";
  return contains(netlist, ".def") ? fmt::format("{} $P/{}/*lef*", files, folder) : files;
}

TEST_CASE("the public designs have the expected counts and wirelength") {
  if (skip_without_public_data("placement/expected.tsv")) return;
  const Flow flow;
  const std::string table = read_file(public_data("placement/expected.tsv"));
  const std::vector<std::string_view> lines = split(trim(table), '\n');
  const std::vector<std::string_view> keys = split(lines[0], '\t');
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> row = split(line, '\t');
    const Json figures =
        flow.figures("P=\"$DATA\"/placement; netlist-convert " + public_files(row[0], row[1]));
    for (std::size_t column = 2; column < keys.size(); ++column) {
      if (row[column] == "-") continue;
      CAPTURE(fmt::format("{}: {}", row[0], keys[column]));
      const double expected = std::stod(std::string(row[column]));
      const double tolerance = keys[column] == "hpwl" ? 1e-3 + 1e-6 * expected : 0;
      CHECK(std::abs(figures[keys[column]].number().value_or(-1) - expected) <= tolerance);
    }
  }
}

}  // namespace
}  // namespace wireloom::testing
