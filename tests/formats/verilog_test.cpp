#include "wireloom/formats/verilog/verilog.h"

#include <doctest/doctest.h>

#include "formats/chip_support.h"
#include "wireloom/base/error.h"

namespace wireloom::formats {
namespace {

using namespace testing;

Chip chip_from_verilog(const std::string& text, const VerilogOptions& options = {},
                       Monitor& monitor = Monitor::silent()) {
  Chip chip = chip_with_library();
  std::vector<InputFile> files;
  files.push_back(InputFile::from_text("a.v", text));
  const auto include = [](const std::string& path) {
    return InputFile::from_text(path, "`define IN a\n");
  };
  read_verilog(std::move(files), include, options, chip, monitor);
  return chip;
}

TEST_CASE("the sample Verilog has the nets of the sample DEF") {
  Chip def = chip_with_library();
  read_def(InputFile(testdata("flow/chip.def")), def);
  const std::string expected = replaced(nets_text(def), "; pad.C u1.A", "; in u1.A");
  CHECK(nets_text(chip_from_verilog(flow_text("chip.v"))) ==
        replaced(expected, "out[1] u2.Z; in u1.A", "in u1.A; out[1] u2.Z"));
  const Chip swapped =
      chip_from_verilog(flow_text("chip.v"), {.top = {}, .design = {}, .defines = {"SWAP"}});
  CHECK(nets_text(swapped).find("ram.q[1] out[0]") != std::string::npos);
}

TEST_CASE("Verilog expressions line up at the right") {
  const std::string head = "module t(a, b, c); input a; input [1:-1] b; output [2:3] c;\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"RAM r(.d(b[0:-1]));", "b[-1] r.d[0]; b[0] r.d[1]"},
      {"RAM r(.q(c));", "c[2] r.q[1]; c[3] r.q[0]"},
      {"RAM r(.d({2{a}}));", "a r.d[0] r.d[1]"},
      {"RAM r(.d({{b[1]}, 1 'b x}));", "b[1] r.d[1]"},
      {"RAM r(.d(0), .clk(), .\\q[1] (a));", "a r.q[1]"},
      {"RAM r(.d(b));", "b[-1] r.d[0]; b[0] r.d[1]"},
      {"INV i(.A(w)); assign {c, w} = {a, b[1], b[1]};", "a c[2]; b[1] c[3] i.A"},
      {"INV i[1:0](.A(a), .Z(c));", R"(a i\[0\].A i\[1\].A; c[2] i\[1\].Z; c[3] i\[0\].Z)"},
      {"s x[0:1](b[1:0]); endmodule module s(input p); INV i(.A(p));",
       R"(b[0] x\[1\]/i.A; b[1] x\[0\]/i.A)"},
      {"wire w = a; INV i(.A(\\w ));", "a i.A"},
      {"wire [1:0] \\x[3] ; INV i(.Z(\\x[3] [1])), j(.A(\\x[3] [1])), k(.A(\\x[3] [0]));",
       "i.Z j.A"},
      {"supply0 g; INV i(.A(g), .VDD(a)), j(.A(g), .VDD(a));", ""},
      {"`include \"x.vh\"\nINV i(.A(`IN));", "a i.A"},
      {"`ifndef X\n`ifdef Y\nbad `Z\n`elsif Y\nbad\n`else\nINV "
       "i(.A(a));\n`endif\n`else\nbad\n`endif",
       "a i.A"},
      {"specify (a *> c) = 1; endspecify parameter P = 2; defparam i.X = \";\"; INV i(.A(a));",
       "a i.A"},
  };
  for (const auto& [body, nets] : cases) {
    CAPTURE(body);
    CHECK(nets_text(chip_from_verilog(head + body + "\nendmodule")) == nets);
  }
}

TEST_CASE("a stub gives a macro's pin order, and its behaviour is passed over") {
  const Chip chip = chip_from_verilog(R"(
      module RAM(d, clk); input [0:1] d; input clk; always @(*) x <= ~d; endmodule
      module t(input a, b, c); RAM r({a, b}, c); endmodule)");
  CHECK(nets_text(chip) == "a r.d[0]; b r.d[1]; c r.clk");
}

TEST_CASE("a module's header may bundle wires into a port") {
  const Chip chip = chip_from_verilog(R"(
      module t(a, b); input a, b; s u(.p({a, b})); endmodule
      module s(.p({x, y})); input x, y; INV i(.A(x), .Z(y)); endmodule)");
  CHECK(nets_text(chip) == "a u/i.A; b u/i.Z");
}

TEST_CASE("unequal widths and empty modules get one warning each") {
  Warnings warnings;
  chip_from_verilog(
      "module e(a); input a; endmodule module t(input a); RAM r(.d(a), .q(a)); e x(a); endmodule",
      {}, warnings);
  CHECK(warnings.lines ==
        std::vector<std::string>{
            "a.v: 1 empty module left out; a macro needs its LEF: 'e'",
            "a.v: 2 connections of unequal widths, lined up on the right: 'r.d', 'r.q'"});
}

TEST_CASE("the Verilog reader names the line and the fault") {
  const std::string rtl = ": this is not a gate-level netlist; synthesize it first";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"assign a = b & c;", "a.v:2: found '&'" + rtl},
      {"always @(posedge c) a <= b;", "a.v:2: found 'always'" + rtl},
      {"nand g(a, b, c);", "a.v:2: found 'nand'" + rtl},
      {"INV i(.Q(a));", "a.v:2: master 'INV' of 'i' has no pin 'Q'"},
      {"INV i(a, b);",
       "a.v:2: the order of a LEF's pins means nothing: connect 'INV' by name, or add a stub "
       "module"},
      {"wire [2:0] w; INV i[1:0](.A(w));",
       "a.v:2: a connection of 'i[1]' has 3 bits, but the array needs 1 or 2"},
      {"INV j[0:0](), i[1048575:0]();", "a.v:2: the arrays hold more than 1048576 instances"},
      {"INV i(), i();", "a.v:2: a second instance 'i'"},
      {"wire [3:0] w; INV i(.A(w[4]));", "a.v:2: 'w' has no bit 4"},
      {"wire [9999999:0] w;", "a.v:2: the bus is wider than 1048576 bits"},
      {"INV i(.A({999999{{999{a}}}}));", "a.v:2: the expression is wider than 1048576 bits"},
      {"s a(), b(); endmodule module s; X x(), y();",
       "a.v:2: no LEF defines 'X' (4 instances); add the missing files with --lef"},
      {"s a(); endmodule module s; s b();", "a.v:2: module 's' contains itself"},
      {"s a(.x(y)); endmodule module s; INV i();", "a.v:2: module 's' has no port 'x'"},
      {"INV i(); endmodule module s; INV i();",
       "a.v: the top could be 't', 's'; choose with --top"},
      {"INV i(.A(`X));", "a.v:2: `X is not defined; see --define"},
      {"/* INV", "a.v:2: this comment never ends"},
  };
  for (const auto& [body, message] : cases) {
    CHECK_THROWS_WITH_AS(chip_from_verilog("module t;\n" + body + " endmodule"), message.c_str(),
                         InputError);
  }
}

TEST_CASE("a hierarchy that doubles at each level is refused before it is expanded") {
  std::string text = "module m0; INV i(); endmodule\n";
  for (int level = 1; level < 80; ++level)
    text += fmt::format("module m{}; m{} a(), b(); endmodule\n", level, level - 1);
  CHECK_THROWS_WITH_AS(chip_from_verilog(text), doctest::Contains("too many"), InputError);
}

}  // namespace
}  // namespace wireloom::formats
