#include <doctest/doctest.h>

#include "formats/chip_support.h"
#include "support/sdc_design.h"
#include "support/shell.h"

namespace wireloom::formats {
namespace {

InputFile sdc_script(const std::string& text) { return InputFile::from_text("a.sdc", text + "\n"); }

// The message with which a script is refused, or "".
std::string sdc_refusal(const std::string& text, double max_seconds = TclInterpreter::kMaxSeconds) {
  static const testing::SdcDesign design;
  try {
    std::ignore = design.read(sdc_script(text), Monitor::silent(), max_seconds);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("SDC's queries find their objects") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"get_ports in", "in[0] in[1] in[2]"},
      {"get_ports in[1]", "in[1]"},
      {"get_ports {out[*] m?de}", "mode out[0] out[1] out[2] out[3]"},
      {"get_ports -filter {direction == input && name =~ c*}", "clk clk2"},
      {"get_ports -nocase MODE", "mode"},
      {R"(get_cells -regexp {g[1-3]|t\d})", "g1 g2 g3 t1 t2"},
      {"get_cells -of_objects [get_nets n1]", "g1 g2"},
      {"get_pins ram/q", "ram/q[0] ram/q[1]"},
      {"get_pins -hierarchical G", "high/G low/G"},
      {"all_registers -level_sensitive -data_pins", "high/D low/D"},
      {"remove_from_collection [all_inputs -no_clocks] [get_ports in*]", "clk2 mode reset_n"},
      {"add_to_collection [all_clocks] [get_cells a]", "a k"}};
  for (const auto& [query, names] : cases) {
    CHECK(sdc_refusal("create_clock -name k -period 1 clk\nerror [join [lsort [get_full_name [" +
                      query + "]]]]") == "a.sdc:2: " + names);
  }
}

TEST_CASE("SDC is Tcl, with its units, the environment and other scripts") {
  const testing::TempDir dir;
  dir.write("shared.tcl", "proc twice {x} { expr {2 * $x} }\n");
  dir.write(
      "a.sdc",
      "source [file join [file dirname [info script]] shared.tcl]\r\n"
      "set_units -time ps -capacitance fF\r\n"
      "if {[info exists ::env(PATH)]} { create_clock -per [twice 400] \\\r\n clk }\r\n"
      "foreach port [all_outputs] { set_load 5 $port }\r\nset_max_fanout 10 [current_design]\r\n"
      "set_timing_derate -early 0.9 [get_cells ram]; flush stdout\r\n");
  const chip::Constraints read = testing::SdcDesign().read(InputFile(dir.path("a.sdc")));
  REQUIRE(read.clocks.size() == 1);
  CHECK(read.clocks[0].name == "clk");
  CHECK(read.clocks[0].period_ns == doctest::Approx(0.8));
  REQUIRE(read.ports.size() == 4);
  CHECK(read.ports.begin()->second.pin_load_pf[chip::kFall] == doctest::Approx(0.005));
}

TEST_CASE("an exception whose pattern matches nothing is named, and covers no path") {
  testing::Warnings warnings;
  CHECK(testing::SdcDesign()
            .read(sdc_script("\nset_false_path -from [get_cells nobody] -to a"), warnings)
            .exceptions.empty());
  CHECK(warnings.lines.at(0) == "a.sdc:2: get_cells: 'nobody' matches nothing");
}

TEST_CASE("a constraint that is not supported is refused with its line") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"set_data_check -from a/D -to b/D 0.1", "set_data_check: this would change slacks"},
      {"catch {set_max_time_borrow 0.1 high}", "set_max_time_borrow: this would change slacks"},
      {"set_timing_derate 1.1 [get_cells g1]", "set_timing_derate: a derate of single cells"},
      {"set_load 0.1 [get_nets n1]", "set_load: a net such as 'n1' is not supported"},
      {"set_input_delay 0.1 g1/A", "set_input_delay: only ports are supported here, not 'g1/A'"},
      {"set_input_delay -reference_pin a/CK 0.1 mode",
       "set_input_delay: the option '-reference_pin'"},
      {"set_input_delay -clock nobody 0.1 mode", "set_input_delay: expected one clock, found 0"},
      {"set_clock_uncertainty 0.1 [get_pins a/CK]", "set_clock_uncertainty: a pin such as 'a/CK'"},
      {"create_clock -period 4 -waveform {0 1 2 3} clk", "create_clock: a waveform must have one"},
      {"create_clock -period 0 clk", "create_clock: expected a number in"},
      {"set_case_analysis rising mode", "set_case_analysis: expected 0 or 1"},
      {"set_flase_path -to a", "the command 'set_flase_path' is not understood"},
      {"create_clock -period $::env(WIRELOOM_UNSET) clk", "can't read \"::env(WIRELOOM_UNSET)\""},
      {"if {1} {", "missing close-brace"}};
  for (const auto& entry : cases) {
    const std::string message = sdc_refusal("# A comment.\nset x \\\n 1\n" + entry.first);
    CHECK_MESSAGE(message.starts_with("a.sdc:4: " + entry.second), message);
  }
}

TEST_CASE("a script cannot change files or start programs, even inside catch") {
  const testing::TempDir dir;
  dir.write("kept", "text");
  const std::string made = "{" + dir.path("made") + "}";
  for (const std::string& command : {"open " + made + " w", "exec touch " + made,
                                     "file mkdir " + made, "file delete {" + dir.path("kept") + "}",
                                     std::string("interp create"), std::string("exit")}) {
    const std::string message = sdc_refusal("\ncatch {" + command + "}");
    CHECK_MESSAGE(
        (message.starts_with("a.sdc:2: ") && testing::contains(message, "a script may not")),
        message);
  }
  CHECK(sdc_refusal("::tcl::file::mkdir " + made).starts_with("a.sdc:1: "));
  CHECK_FALSE(dir.has("made"));
  CHECK(dir.has("kept"));
}

TEST_CASE("a script that never ends is stopped") {
  for (const std::string loop : {"while 1 {}", "while 1 { catch { while 1 { all_inputs } } }"}) {
    CHECK(sdc_refusal("\n" + loop, 0.1) ==
          "a.sdc:2: stopped after 0.1 seconds; does the script loop for ever?");
  }
  CHECK(testing::contains(sdc_refusal("proc f {} { f }; f"), "too many nested"));
  const testing::TempDir dir;
  dir.write("self.sdc", "source self.sdc\n");
  CHECK(testing::contains(sdc_refusal("source {" + dir.path("self.sdc") + "}"), "too deeply"));
}

}  // namespace
}  // namespace wireloom::formats
