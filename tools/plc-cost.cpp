#include "design_flags.h"
#include "gate_flags.h"
#include "physical_flags.h"
#include "wireloom/cost/baseline.h"
#include "wireloom/cost/scorecard.h"
#include "wireloom/results/junit.h"

namespace {

using namespace wireloom;

struct Arguments {
  formats::DesignSource source;
  std::vector<std::string> placements;
  cost::Weights weights;
  tools::PhysicalFlags physical;
  std::string output = "-";
  tools::GateFlags gate;
  bool json = false;
  bool check = false;
};

std::vector<cost::Scorecard> score_all(const Arguments& arguments, bool as_json, Monitor& monitor) {
  const formats::NetlistFile file = formats::read_netlist(arguments.source.netlist, monitor);
  cost::Scorer scorer(file.netlist, arguments.weights);
  const std::optional<Floorplan> floorplan = arguments.physical.floorplan(monitor);
  const std::vector<std::uint8_t> floating =
      floorplan ? resolve_rules(*floorplan, file.netlist).unplaced_port
                : std::vector<std::uint8_t>();
  const std::string netlist_hash = as_json ? cost::hash_netlist(file.netlist) : "";
  std::vector<cost::Scorecard> cards;
  const auto score = [&](const formats::PlcFile& plc) {
    formats::Layout layout = formats::resolve_layout(file, plc, arguments.source, monitor);
    std::optional<cost::PhysicalRules> rules;
    if (floorplan) {
      rules.emplace(*floorplan, file.netlist, layout.settings.canvas_um,
                    cards.empty() ? monitor : Monitor::silent());
      rules->fix_macros(layout.placement);
    }
    std::vector<NodeId> listed;
    listed.reserve(plc.rows.size());
    for (const formats::PlcRow& row : plc.rows) listed.push_back(row.node);
    cards.push_back(scorer.score(plc.name, layout.placement, layout.settings, listed, floating));
    cards.back().netlist_hash = netlist_hash;
    cards.back().ignores_orientation = arguments.source.ignore_plc_orientation;
    cards.back().cut_off = layout.cut_off || (arguments.check && cards.back().missing_rows > 0 &&
                                              !plc.header.counts.empty() && !listed.empty());
    if (rules) rules->check(layout.placement, layout.settings, cards.back().legality);
  };
  for (const std::string& path : arguments.placements) {
    score(formats::read_plc_for(file, path, monitor));
  }
  if (cards.empty()) score(file.attached.value_or(formats::PlcFile{file.name, {}, {}}));
  return cards;
}

results::TestCase judge(const cost::Scorecard& card, const Arguments& arguments,
                        const std::optional<cost::Baseline>& baseline, Monitor& monitor) {
  const Location where{card.placement};
  const cost::Legality& legality = card.legality;
  for (const std::string& line : legality.warnings()) monitor.warn(at_location(where, line));
  if (!arguments.check && legality.unplaced.count > 0) {
    monitor.warn(
        at_location(where, fmt::format("the cost leaves out {}; --check names them",
                                       counted(legality.unplaced.count, "unplaced macro"))));
  }
  std::vector<std::string> failures =
      arguments.check ? legality.failures() : std::vector<std::string>();
  if (card.cells_outside > 0) {
    const std::string line = "off the canvas: " + counted(card.cells_outside, "standard cell");
    arguments.check ? failures.push_back(line) : monitor.warn(at_location(where, line));
  }
  if (card.cut_off)
    failures.emplace_back("the header counts nodes that have no row: is the file cut off?");
  std::vector<std::string> notes = {"proxy cost " + cost::describe(card.cost, card.weights)};
  if (baseline) {
    const cost::Comparison comparison = baseline->compare(card, arguments.gate.tolerance);
    for (const std::string& line : comparison.changes) monitor.note(at_location(where, line));
    notes.insert(notes.end(), comparison.changes.begin(), comparison.changes.end());
    failures.insert(failures.end(), comparison.failures.begin(), comparison.failures.end());
  }
  return {card.placement, notes, failures};
}

}  // namespace

int main(int argc, char** argv) {
  Arguments arguments;
  cli::Command command("plc-cost", "Score, check and compare placements",
                       "plc-cost --check netlist.pb.txt before.plc after.plc");
  tools::add_netlist_argument(command, arguments.source);
  command.option("PLC", arguments.placements, "placements of it");
  command.output(arguments.output, "the scores");
  command.flag("--json", arguments.json, "write one JSON object a line instead of a table");
  command.flag("--check", arguments.check, "exit 1 if a placement is not legal");
  arguments.gate.add_flags(command, "the proxy cost: 0.001 or 0.5%");
  tools::add_weight_flags(command, arguments.weights);
  tools::add_setting_flags(command, arguments.source.flags);
  tools::add_preset_flag(command, arguments.source.flags, &arguments.weights);
  tools::add_variant_flags(command, arguments.source);
  arguments.physical.add_flags(command);
  command.report();

  return command.run(argc, argv, [&] {
    std::optional<cost::Baseline> baseline;
    if (auto file = arguments.gate.open_baseline(command)) baseline.emplace(std::move(*file));
    Outputs outputs;
    OutputFile& out = outputs.open(arguments.output);
    OutputFile* junit = outputs.open_side_file(arguments.gate.junit);
    arguments.source.allow_cut_off = arguments.check || baseline;  // Then it fails the check.
    const std::vector<cost::Scorecard> cards = score_all(
        arguments, arguments.json || baseline || command.given("--report"), command.monitor());

    Json all = Json::array();
    std::vector<results::TestCase> verdicts;
    std::vector<std::string> failures;
    for (const cost::Scorecard& card : cards) {
      all.push(cost::to_json(card));
      if (arguments.json) out.print("{}\n", cost::to_json(card).dump());
      verdicts.push_back(judge(card, arguments, baseline, command.monitor()));
      for (const std::string& line : verdicts.back().failures) {
        failures.push_back(at_location({card.placement}, line));
      }
    }
    if (!arguments.json) cost::write_table(out, cards);
    if (junit != nullptr) results::write_junit(*junit, "plc-cost", verdicts);
    outputs.commit(command.monitor());
    command.figures().set("placements", all).set("failures", failures);
    if (!failures.empty()) throw CheckFailure(failures);
  });
}
