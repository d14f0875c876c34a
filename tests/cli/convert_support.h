#pragma once

#include <doctest/doctest.h>

#include "formats/chip_support.h"
#include "support/shell.h"
#include "wireloom/base/json.h"
#include "wireloom/formats/design_files.h"

namespace wireloom::testing {

/// A folder with the sample flow. In a command, `convert` is netlist-convert with its LEFs.
class Flow : public TempDir {
 public:
  Flow() { REQUIRE(shell(*this, R"(cp "$TESTDATA"/flow/* .)").status == 0); }

  [[nodiscard]] Outcome attempt(const std::string& command) const {
    return shell(
        *this, "convert() { netlist-convert \"$@\" --lef tech.lef --lef cells.lef; }; " + command);
  }

  Outcome run(const std::string& command) const {
    Outcome outcome = attempt(command);
    CAPTURE(command);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
  }

  /// Of the --report of a command that lacks only an output.
  [[nodiscard]] Json figures(const std::string& command) const {
    run(command + " --to none --report report.json");
    return Json::parse(read("report.json"), {"report.json"})["figures"];
  }

  [[nodiscard]] double wirelength(const std::string& command) const {
    return figures(command)["hpwl"].number().value();
  }

  /// Converts to net.pb.txt, net.plc and net.floorplan.
  Design import(const std::string& command) const {
    run(command + " -o net.pb.txt --plc-out net.plc --floorplan-out net.floorplan");
    return formats::load_design({path("net.pb.txt"), path("net.plc"), {}});
  }

  /// As moved.plc.
  void save(const Design& design) const {
    OutputFile out(path("moved.plc"));
    formats::write_plc(out, design);
    out.commit();
  }

  /// True, after saying so, if a test must return early because the program is not installed.
  [[nodiscard]] bool skip_without(const std::string& program) const {
    if (shell(*this, "command -v " + program).status == 0) return false;
    return skip(program + " is not installed");
  }
};

inline NodeId node_named(const Design& design, std::string_view name) {
  NodeId node = 0;
  while (node < design.netlist.node_count() && design.netlist.name[node] != name) ++node;
  REQUIRE(node < design.netlist.node_count());
  return node;
}

inline void put(Design& design, std::string_view name, Point centre_um,
                Orientation orientation = Orientation::kN) {
  const NodeId node = node_named(design, name);
  design.placement.centre_um[node] = centre_um;
  design.placement.orientation[node] = orientation;
  design.placement.fixed[node] = 0;
}

}  // namespace wireloom::testing
