#include "cli/convert_support.h"
#include "wireloom/base/random.h"
#include "wireloom/formats/macro_script.h"

namespace wireloom::testing {
namespace {

const std::string kBack = "convert chip.def --netlist net.pb.txt --plc moved.plc";

formats::Chip chip_from(const std::string& def) {
  formats::Chip chip = chip_with_library();
  formats::read_def(InputFile::from_text("out.def", def), chip);
  return chip;
}

TEST_CASE("there and back with no move gives the same bytes") {
  const Flow flow;
  const std::string def = flow.read("chip.def");
  CHECK(flow.run("convert chip.def | convert <(cat chip.def) --netlist - --with-cells --to def")
            .out == def);
  CHECK(
      flow.run("convert chip.def --canvas-from die --free '*' | convert chip.def - --to def").out ==
      def);
  flow.run(
      "netlist-convert shelf.aux --scale 3 | netlist-convert shelf.aux - --scale 3 --with-cells -o "
      "b.aux");
  for (const std::string part : {".nodes", ".nets", ".wts", ".pl", ".scl"})
    CHECK(flow.read("b" + part) == flow.read("shelf" + part));
}

TEST_CASE("a moved macro changes only its own pose, and takes its nets' wires away") {
  const Flow flow;
  Design design = flow.import("convert chip.def");
  put(design, "bank[0]/ram", {20.0012, 50.003}, Orientation::kFS);
  put(design, "u1", {50.2, 3}, Orientation::kS);
  flow.save(design);
  std::string def = flow.read("chip.def");
  def.erase(def.find("+ ROUTED m2"), def.find("+ WEIGHT 2") - def.find("+ ROUTED m2"));
  const auto with = [&](const char* pose) {
    return replaced(def, "PLACED ( 12000 24000 ) FN", pose);
  };
  const Outcome outcome = flow.run(kBack + " --to def");
  CHECK(outcome.out == with("FIXED ( 12100 49050 ) FS"));
  CHECK(
      contains(outcome.err, "out of date: the power grid, the cuts in the rows, the placed cells"));
  CHECK(flow.run(kBack + " --to def --snap sites --keep-movable").out ==
        with("PLACED ( 12000 50000 ) FS"));
  const formats::Chip chip = chip_from(flow.run(kBack + " --to def --with-cells").out);
  CHECK(to_um(chip.poses[0].corner) == Point{12, 49.005});
  CHECK(chip.poses[2] ==
        chip::Pose{chip::from_um(Point{52, 6}), Orientation::kS, chip::Status::kPlaced});
  CHECK_FALSE(chip.instance_names.find("fill"));
  const std::string unplaced = flow.run(kBack + " --to def --unplace-cells").out;
  CHECK(contains(unplaced, "- u1 INV + UNPLACED ;"));
  CHECK(contains(unplaced, "- tap FILL + FIXED"));
}

TEST_CASE("in all eight orientations the pins come back where the netlist had them, on tracks") {
  const Flow flow;
  Design design = flow.import("convert chip.def");
  RandomStream random(1);
  for (unsigned flips = 0; flips < 4; ++flips) {
    const auto orientation = static_cast<Orientation>(flips);
    put(design, "bank[0]/ram", {random.uniform(11, 30), random.uniform(6, 60)}, orientation);
    put(design, "bank[1]/ram", {random.uniform(50, 70), random.uniform(11, 60)}, orientation);
    flow.save(design);
    const formats::Chip chip = chip_from(flow.run(kBack + " --to def").out);
    for (std::uint32_t macro = 0; macro < 2; ++macro) {
      CHECK(is_quarter_turn(chip.poses[macro].orientation) == (macro == 1));
      for (const std::string pin : {"clk", "q[0]"}) {
        const Point real = to_um(
            chip.position({macro, *chip.library.find_pin(chip.masters[macro], pin)}, chip.poses)
                .value());
        const NodeId node = node_named(design, fmt::format("bank[{}]/ram/{}", macro, pin));
        const Point shift =
            real - Point{2, 4} - position_um(design.netlist, design.placement, node);
        CHECK(std::abs(shift.x) <= 0.2);
        CHECK(std::abs(shift.y) <= 0.25);
        CHECK(std::abs(pin == "clk" ? std::remainder(real.y - 0.25, 0.5)
                                    : std::remainder(real.x - 0.2, 0.4)) < 1e-9);
      }
    }
  }
}

TEST_CASE("snapping goes toward legality") {
  const Flow flow;
  Design design = flow.import("convert chip.def");
  put(design, "bank[0]/ram", {12, 5});  // The nearest track would be below the core.
  flow.save(design);
  CHECK(contains(flow.run(kBack + " --to def").out, "FIXED ( 4100 4450 ) N"));
  put(design, "bank[1]/ram", {29, 10});  // Against the halo of the other, which leaves no room.
  flow.save(design);
  const formats::Chip chip = chip_from(flow.run(kBack + " --to def").out);
  CHECK(chip.rect(1, chip.poses[1]).x0 - chip.rect(0, chip.poses[0]).x1 >= 2 * chip::kMicron);
}

TEST_CASE("an illegal placement is named and not written") {
  const Flow flow;
  Design design = flow.import("convert chip.def");
  const std::vector<std::pair<Point, std::string>> cases = {
      {{50, 40}, "macro 'bank[1]/ram' at (52 34) (62 54) overlaps macro 'bank[0]/ram'"},
      {{39, 40}, "lies in the halo of macro 'bank[0]/ram'"},
      {{3, 20}, "at (-5 19) (15 29) leaves the core"},
      {{85, 70}, "leaves the die"},
      {{10, 5}, "cell 'tap' at (2 4) (2.2 6) overlaps"},
  };
  for (const auto& [centre, message] : cases) {
    put(design, "bank[0]/ram", centre);
    flow.save(design);
    const Outcome outcome = flow.attempt(kBack + " -o out.def");
    CAPTURE(outcome.err);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, message));
    CHECK_FALSE(flow.has("out.def"));
  }
  CHECK(contains(flow.run(kBack + " --allow-illegal -o out.def").err, "warning: macro"));
}

TEST_CASE("a region becomes a fence, and binds on the way back") {
  const Flow flow;
  const std::string region =
      "REGIONS 1 ; - low ( 2000 4000 ) ( 42000 44000 ) ; END REGIONS COMPONENTS 8";
  flow.write("chip.def", replaced(replaced(flow.read("chip.def"), "COMPONENTS 8", region), "+ HALO",
                                  "+ REGION low + HALO"));
  Design design = flow.import("convert chip.def");
  CHECK(contains(flow.read("net.floorplan"),
                 "fence low 0 0 40 40\nmacro bank[0]/ram halo 1 0 2 0 orientations N,FN,FS,S "
                 "snap-x 0.4 0.1 0.3 snap-y 0.5 0.45 0.05 fence low\n"));
  put(design, "bank[0]/ram", {20, 50});
  flow.save(design);
  CHECK(contains(flow.attempt(kBack + " --to def").err, "leaves its region 'low'"));
}

TEST_CASE("macros are added to a bare floorplan in its own spelling") {
  const Flow flow;
  const std::string head =
      "DIVIDERCHAR \"|\" ; UNITS DISTANCE MICRONS 100 ; DIEAREA ( 0 0 ) ( 9000 9000 ) ;\n";
  flow.write("bare.def", head + "END DESIGN\n");
  CHECK(
      flow.run("convert chip.v bare.def --to def").out ==
      head +
          "COMPONENTS 2 ;\n- bank\\[0\\]|ram RAM + UNPLACED ;\n- bank\\[1\\]|ram RAM + UNPLACED ;\n"
          "END COMPONENTS\nEND DESIGN\n");
}

TEST_CASE("the placement of another design is refused") {
  const Flow flow;
  flow.save(flow.import("convert chip.def"));
  CHECK(contains(flow.attempt("sed -i 's/SIZE 20 BY 10/SIZE 21 BY 10/' cells.lef; " + kBack).err,
                 "is 20 x 10 here, but 21 x 10 in the design"));
  CHECK(contains(flow.attempt("netlist-convert shelf.aux net.pb.txt --to pl").err,
                 "has no 'bank[0]/ram'"));
}

TEST_CASE("a Bookshelf macro comes back on the sites") {
  const Flow flow;
  Design design = flow.import("netlist-convert shelf.aux");
  put(design, "big", {40.7, 27}, Orientation::kS);
  flow.save(design);
  flow.run("netlist-convert shelf.aux net.pb.txt moved.plc -o b.pl --report r.json");
  CHECK(flow.read("b.pl") == replaced(flow.read("shelf.pl"), "30  20 : FN", "40 40 : S"));
  CHECK(Json::parse(flow.read("r.json"), {})["figures"]["written"]["hpwl"].number() ==
        flow.wirelength("netlist-convert shelf.aux b.pl"));
}

TEST_CASE("Verilog comes back into its floorplan, or as a whole DEF") {
  const Flow flow;
  Design design = flow.import("convert chip.v floorplan.def");
  CHECK(design.placement.centre_um[node_named(design, "out[0]")] == Point{48, 0});
  put(design, "bank[0]/ram", {10, 5});
  flow.save(design);
  CHECK(flow.run("convert chip.v floorplan.def net.pb.txt moved.plc --to def").out ==
        replaced(replaced(flow.read("floorplan.def"), "COMPONENTS 1", "COMPONENTS 2"),
                 "END COMPONENTS",
                 "- bank\\[0\\]/ram RAM + FIXED ( 2000 4000 ) N ;\nEND COMPONENTS"));

  design = flow.import("convert chip.v --core-size 60,40");
  double x = -10;
  for (const char* name : {"bank[0]/ram", "bank[1]/ram", "ff"}) put(design, name, {x += 22, 13});
  for (const char* name : {"u1", "u2"}) put(design, name, {x -= 5, 33});
  flow.save(design);
  flow.run("convert chip.v net.pb.txt moved.plc --with-cells -o whole.def");
  const formats::Chip chip = chip_from(flow.read("whole.def"));
  CHECK(to_um(chip.core()) == Box{10, 10, 70, 50});
  CHECK(to_um(chip.rect(3, chip.poses[3])) == Box{12, 18, 32, 28});
  CHECK(flow.wirelength("convert whole.def") == flow.wirelength("convert chip.v whole.def"));
}

TEST_CASE("the scripts place macros in tclsh, and no name runs as code") {
  const Flow flow;
  if (flow.skip_without("tclsh")) return;
  flow.write("stubs.tcl", R"(
      namespace eval ord { proc get_db_block {} { return block } }
      proc block {verb name} { puts "lift $name"; return list }
      proc place_macro args { puts [join $args |] }
      proc placeInstance args { puts [join $args |] }
      source script.tcl)");
  const auto sourced = [&](const std::string& command) {
    return flow.run(command + " -o script.tcl && tclsh stubs.tcl").out;
  };
  CHECK(sourced("convert chip.def --exact") ==
        "lift bank\\[0\\]/ram\nlift bank\\[1\\]/ram\n"
        "-macro_name|bank\\[0\\]/ram|-location|12 24|-orientation|MY|-exact\n"
        "-macro_name|bank\\[1\\]/ram|-location|52 34|-orientation|R270|-exact\n");
  CHECK(sourced("convert chip.def --to innovus") ==
        "bank[0]/ram|12|24|MY|-fixed\nbank[1]/ram|52|34|R270|-fixed\n");
  CHECK(flow.run("convert chip.def --to openlane").out ==
        "bank\\[0\\]/ram 12 24 FN\nbank\\[1\\]/ram 52 34 E\n");
  flow.write("odd.def", replaced(flow.read("chip.def"), R"(bank\[0\]/ram)", "a}[exit]$x;{"));
  CHECK(contains(sourced("convert odd.def"), "-macro_name|a}[exit]$x;{|-location"));

  constexpr std::string_view kAlphabet = "{}[]\\$\";# \n\ta*";
  RandomStream random(1);
  std::string script;
  std::string expected;
  for (int i = 0; i < 2000; ++i) {
    std::string name;
    for (auto left = 1 + random.below(6); left > 0; --left)
      name += kAlphabet[random.below(kAlphabet.size())];
    script += fmt::format("puts {}\n", formats::tcl_word(name));
    (expected += name) += '\n';
  }
  flow.write("names.tcl", script);
  CHECK(flow.run("tclsh names.tcl").out == expected);
}

TEST_CASE("KLayout finds the macros and their pins where we put them") {
  const Flow flow;
  if (flow.skip_without("klayout")) return;
  Design design = flow.import("convert chip.def");
  std::string expected;
  for (unsigned flips = 0; flips < 4; ++flips) {
    put(design, "bank[0]/ram", {20.5, 10.25 + flips}, static_cast<Orientation>(flips));
    put(design, "bank[1]/ram", {60.125 + flips, 30}, static_cast<Orientation>(flips));
    flow.save(design);
    flow.run(fmt::format("{} --snap grid -o out{}.def", kBack, flips));
    for (const std::string macro : {"bank[0]/ram", "bank[1]/ram"}) {
      const Point centre = design.placement.centre_um[node_named(design, macro)];
      const Point pin =
          position_um(design.netlist, design.placement, node_named(design, macro + "/clk"));
      expected += fmt::format("{:.3f} {:.3f} {:.3f} {:.3f}\n", centre.x + 2, centre.y + 4,
                              pin.x + 2, pin.y + 4);
    }
  }
  flow.write("read.py", R"(
import pya
for flips in range(4):
    options = pya.LoadLayoutOptions()
    options.lefdef_config.lef_files = ["tech.lef", "cells.lef"]
    options.lefdef_config.read_lef_with_def = False
    layout = pya.Layout()
    layout.read(f"out{flips}.def", options)
    ram = layout.cell("RAM")
    shapes = [s for layer in layout.layer_indexes() for s in ram.shapes(layer).each()]
    clk = next(s.dbbox().center() for s in shapes if s.is_text() and s.text_string == "clk")
    placed = [i for i in layout.cell("chip").each_inst() if i.cell.name == "RAM"]
    for i in sorted(placed, key=lambda i: i.dbbox().left):
        centre, pin = i.dbbox().center(), i.dcplx_trans * clk
        print(f"{centre.x:.3f} {centre.y:.3f} {pin.x:.3f} {pin.y:.3f}")
)");
  CHECK(flow.run("HOME=$PWD klayout -b -r read.py | grep '^[0-9]'").out == expected);
}

TEST_CASE("ports that the design has not placed end apart, on the edge beside their cells") {
  const Flow dir;
  Design design = dir.import("convert chip.v --core-size 200,200");
  put(design, "u1", {190, 101});
  put(design, "u2", {190.6, 101});
  for (const char* name : {"u1", "u2"}) design.placement.fixed[node_named(design, name)] = 1;
  dir.save(design);
  dir.run("place-stdcells net.pb.txt moved.plc --floorplan net.floorplan -o final.plc");
  const Design placed = formats::load_design({dir.path("net.pb.txt"), dir.path("final.plc"), {}});
  const Point in = placed.placement.centre_um[node_named(placed, "in")];
  const Point out = placed.placement.centre_um[node_named(placed, "out[1]")];
  for (const Point port : {in, out}) {
    CHECK(port.x == 200);
    CHECK(std::abs(port.y - 101) < 6);
  }
  CHECK(in != out);

  const std::string gate = "plc-cost net.pb.txt --floorplan net.floorplan ";
  dir.run("sed -E 's/^0 [^ ]+ [^ ]+/0 0 1/' final.plc > other.plc; " + gate +
          "final.plc --json | " + gate + "other.plc --baseline - --tolerance 9");
}

TEST_CASE("a floorplan serves the grouped netlist, and tells when it is of another design") {
  const Flow dir;
  const Design flat = dir.import("convert chip.def");
  dir.run("echo 'master RAM fixed' >> net.floorplan; netlist-group net.pb.txt net.plc -o grouped");
  CHECK_FALSE(contains(dir.run("plc-cost grouped --floorplan net.floorplan").err, "matches no"));
  dir.run("netlist-group net.pb.txt net.plc --fix 'bank[0]*' -o fixed");
  const Design fixed = formats::load_design({dir.path("fixed"), {}, {}});
  CHECK(flat.placement.fixed[node_named(flat, "bank[0]/ram")] == 0);
  CHECK(fixed.placement.fixed[node_named(fixed, "bank[0]/ram")] == 1);
  CHECK(contains(dir.run("sed 's/^node u1/node gone/' net.floorplan | place-stdcells net.pb.txt "
                         "net.plc --floorplan - --method none --no-legalize")
                     .err,
                 "that the netlist lacks"));
  CHECK(dir.attempt("netlist-group net.pb.txt net.plc --floorplan net.floorplan --canvas 300,300")
            .status == 2);
}

}  // namespace
}  // namespace wireloom::testing
