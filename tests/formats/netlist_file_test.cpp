#include "wireloom/formats/netlist_file.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/designs.h"
#include "support/shell.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/scanner.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/formats/design_files.h"

namespace wireloom::testing {
namespace {

formats::NetlistFile read(const std::string& text) {
  return formats::read_netlist(InputFile::from_text("n", text));
}

// The error of a netlist, with or without a placement after it.
std::string error_of(const std::string& text) {
  try {
    const formats::NetlistFile file = read(text);
    formats::resolve_layout(file, file.attached.value_or(formats::PlcFile{}), {},
                            Monitor::silent());
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

using Cases = std::vector<std::pair<std::string, std::string>>;

void check_errors(const Cases& cases) {
  for (const auto& entry : cases) {
    CHECK(error_of(entry.first).substr(0, entry.second.size()) == entry.second);
  }
}

std::string macro() { return node_text("m", {"type=macro", "width=2", "height=3"}); }
std::string pin() { return node_text("m/a", {"type=macro_pin", "macro_name=m"}); }

TEST_CASE("the netlist reader names the line and the fault") {
  std::string deep;
  for (int i = 0; i < 200; ++i) deep += "library {";
  check_errors({
      {"", "n: the netlist has no nodes"},
      {macro() + "node { name: \"x\"\n attr {",
       "n:3: the file ends where a field or '}' should be"},
      {macro() + "node { name: \"x", "n:2: the string has no closing quote"},
      {macro() + macro(), "n:2: duplicate name 'm'"},
      {macro() + node_text("p", {"type=port", "input=q"}), "n:2: input 'q' is not in the netlist"},
      {macro() + node_text("p", {"type=port", "input=m"}), "n:2: input 'm' is a macro"},
      {"\n" + pin(), "n:2: macro_name 'm' is not in the netlist"},
      {node_text("m", {"type=port"}) + pin(), "n:2: macro_name 'm' is not a macro"},
      {node_text("m", {"type=macro", "width=nan"}), "n:1: 'width' of 'm' must be a number from 0"},
      {node_text("m", {"type=macro", "height=-1"}), "n:1: 'height' of 'm' must be a number from 0"},
      {node_text("m", {"type=port", "weight=-1"}), "n:1: 'weight' of 'm' must be a number from 0"},
      {node_text("m", {"type=macro", "width=1"}), "n:1: node 'm' has no 'height'"},
      {node_text("m", {"type=macro", "width=wide"}), "n:1: 'width' must be a number"},
      {node_text("m", {"type=macro", "width=1,5"}), "n:1: expected a field or '}', found '5'"},
      {node_text("m", {"x=1"}), "n:1: node 'm' has no 'type'"},
      {node_text("m", {"type=gate"}), "n:1: unknown type 'gate'"},
      {node_text("m", {"orientation=R90"}), "n:1: unknown orientation 'R90'"},
      {node_text("", {"type=port"}), "n:1: a name is empty"},
      {node_text("a\\[0", {"type=port"}), "n:1: unknown escape '\\['"},
      {"node { name: \"a\" inptu: \"b\" }", "n:1: expected 'name', 'input', 'attr' or '}'"},
      {"node { attr { key: 'x' value { f: 1 } key: 'y' } }", "n:1: a second key in one attribute"},
      {"VERSION 5.8 ;", "n:1: expected 'node'"},
      {"0 1 2 N 0", "n:1: expected a netlist, found what looks like a row of a .plc"},
      {deep, "n:1: nested more than 100 deep"},
  });
}

TEST_CASE("the placement reader names the line and the fault") {
  const std::string net = macro() + pin();
  check_errors({
      {net + "2 0 0 N 0", "n:3: index 2 is beyond the netlist's 2 nodes"},
      {net + "1 0 0 N 0", "n:3: index 1 ('m/a') is a pin"},
      {net + "0 0 0 N 0\n0 0 0 N 0", "n:4: index 0 ('m') has a row already"},
      {net + "0 0 0 E 0", "n:3: index 0 ('m') is N in the netlist"},
      {net + "0 nan 0 N 0", "n:3: expected x as a finite number"},
      {net + "0 1e300 0 N 0", "n:3: x is beyond 1e12"},
      {net + "0 1 2 N", "n:3: expected 0 or 1 for 'fixed', found the end of the line"},
      {net + "0 1 2", "n:3: expected an orientation"},
      {net + "0 1 2 N 0 7", "n:3: expected the end of the row"},
      {net + "# PORTs : 4\n0 1 2 N 0", "n:3: the header counts 4 PORTs, but the netlist has 0"},
      {net + "# Columns : 0  Rows : 4", "n:3: expected a number of grid columns from 1"},
      {net + "# Columns : 4  Ro", "n:3: expected 'Rows :'"},
      {net + "# Width : 10,5  Height : 3", "n:3: expected a canvas width"},
      {net + "# Width : nan  Height : 3", "n:3: expected a canvas width"},
      {net + "# Routes per micron, hor : 0  ver : 1", "n:3: expected routes per micron"},
      {net + "# Blockage : 5 5 1 1 1", "n:3: a blockage needs its lower left corner first"},
      {net + "# Columns : index x y\n0 1 2 N 0", "no error"},
  });
}

TEST_CASE("the rarer spellings of the text format read like the usual ones") {
  const formats::NetlistFile file = read(
      "node < name: 'a' \"\\303\\251\\x41\\u00e9\", op: \"x\"; input: [\"b\", 'b']\n"
      "  attr: [{value {s: 'PORT'} key: 'type'}, {key: 'other' value {list {i: [1, 2]}}}]\n"
      "  attr {key: 'weight' value {i: 3}} attr {key: 'x' value {f: 1.5f}} attr {key: 'y' value "
      "{f: .5}} >\n" +
      node_text("b", {"type=port"}) + "versions { producer: 27 }");
  CHECK(file.netlist.name[0] == "aéAé");
  CHECK(file.netlist.net_nodes == std::vector<NodeId>{0, 1});
  CHECK(file.netlist.net_weight == std::vector<double>{3});
  CHECK(file.placement.centre_um[0] == Point{1.5, 0.5});
  CHECK_FALSE(file.attached);
}

TEST_CASE("a design reads back as it was written") {
  for (int seed = 0; seed < 10; ++seed) {
    Design design = random_design(seed);
    design.settings.square_soft_macros = false;
    design.netlist.soft_macro_bloat = 2;
    design.netlist.add_node("odd \"name\" \\ \n#é\xff", NodeKind::kPort);
    design.placement.resize(design.netlist.node_count());
    const TempDir dir;
    OutputFile out(dir.path("stream.gz"));
    formats::write_design_stream(out, design);
    out.commit();
    Design back = formats::load_design({dir.path("stream.gz"), {}, {}});
    back.netlist.side = design.netlist.side;  // The writer adds the sides.
    CHECK(back.netlist == design.netlist);
    CHECK(back.settings == design.settings);
    CHECK(back.placement.fixed == design.placement.fixed);
    CHECK(back.placement.orientation == design.placement.orientation);
    CHECK(cost::evaluate(back).proxy() == cost::evaluate(design).proxy());
  }
}

TEST_CASE("a binary netlist is recognised when it starts with a clock of many sinks") {
  std::string clock = R"(node { name: "clk" attr { key: "type" value { placeholder: "port" } })";
  std::string cells;
  for (int i = 0; i < 10'000; ++i) {
    const std::string name = fmt::format("flop{:08}", i);
    clock += fmt::format(" input: \"{}\"", name);
    cells += node_text(name, {"type=stdcell", "width=1", "height=1"});
  }
  const TempDir dir;
  dir.write("text", clock + " }\n" + cells);
  const Design design = formats::load_design({dir.path("text"), {}, {}});
  OutputFile out = OutputFile::in_memory();
  formats::write_binary_netlist(out, design);
  CHECK(formats::read_netlist(InputFile::from_text("n", out.text())).netlist.net_nodes ==
        design.netlist.net_nodes);
}

TEST_CASE("the binary form agrees with protoc in both directions") {
  const TempDir dir;
  dir.write("whole.proto",
            "syntax = 'proto3'; option optimize_for = LITE_RUNTIME; import 'graph.proto'; message "
            "Graph { repeated wireloom.graph.Node "
            "node = 1; }");
  const Design design =
      formats::load_design({testdata("cost-cases/orientations/netlist.pb.txt"), {}, {}});
  OutputFile ours(dir.path("ours.pb"));
  formats::write_binary_netlist(ours, design);
  ours.commit();
  const Outcome outcome =
      shell(dir, R"(p() { protoc -I . -I "$SOURCE/lib/wireloom/formats" "$1" whole.proto; }
      p --encode=Graph <"$TESTDATA/cost-cases/orientations/netlist.pb.txt" >theirs.pb &&
      p --decode=Graph <ours.pb >theirs.txt)");
  REQUIRE(outcome.status == 0);
  for (const char* name : {"ours.pb", "theirs.pb", "theirs.txt"}) {
    const Design back = formats::load_design({dir.path(name), {}, {}});
    CHECK(back.netlist.net_nodes == design.netlist.net_nodes);
    CHECK(cost::evaluate(back).wirelength_um ==
          doctest::Approx(cost::evaluate(design).wirelength_um).epsilon(1e-6));
  }
  const std::string bytes = dir.read("ours.pb");
  CHECK(contains(error_of(bytes.substr(0, bytes.size() - 3)), "truncated"));
}

TEST_CASE("the public netlists have their known counts and wirelengths") {
  if (skip_without_public_data("placement/expected.tsv")) return;
  Scanner table{InputFile(public_data("placement/expected.tsv"))};
  int checked = 0;
  while (table.next_line()) {
    const std::vector<std::string_view> row = split(table.line(), '\t');
    if (!contains(row[0], ".pb.txt")) continue;
    const std::string path = public_data("placement/") + std::string(row[0]);
    CAPTURE(path);
    formats::DesignSource source{path, {}, {}};
    if (row[1] != "own") source.plc = path.substr(0, path.rfind('/') + 1) + std::string(row[1]);
    const Design design = formats::load_design(source);
    const NodeCounts counts = count_nodes(design.netlist);
    CHECK(fmt::format("{} {} {} {} {}", counts.ports, counts.hard_macros, counts.soft_macros,
                      counts.cells, design.netlist.net_count()) ==
          fmt::format("{} {} {} {} {}", row[2], row[3], row[4], row[6], row[7]));
    if (const auto length = parse_number<double>(row[11])) {
      CHECK(cost::evaluate(design).wirelength_um == doctest::Approx(*length).epsilon(1e-5));
    }
    ++checked;
  }
  CHECK(checked > 20);
  CHECK_THROWS_AS(
      formats::read_netlist(public_data("placement/small/grouping/ariane_test.pb.txt.gz")),
      InputError);
}

}  // namespace
}  // namespace wireloom::testing
