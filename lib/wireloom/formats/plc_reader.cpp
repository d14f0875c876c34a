#include <fmt/format.h>

#include "wireloom/base/scanner.h"
#include "wireloom/formats/plc.h"

namespace wireloom::formats {
namespace {

constexpr std::string_view kOtherNetlist = "is this the placement of another netlist?";

double read_coordinate(Scanner& scanner, std::string_view what) {
  const double value = scanner.real(what);
  if (std::abs(value) > kMaxMagnitude) scanner.fail(fmt::format("{} is beyond 1e12", what));
  return value;
}

PlcRow read_row(Scanner& scanner) {
  PlcRow row{};
  row.line = scanner.line_number();
  row.node = scanner.integer("a node index", 0, kMaxNodes);
  row.centre_um = {read_coordinate(scanner, "x"), read_coordinate(scanner, "y")};
  std::string_view word = scanner.next_word();
  if (word != "0" && word != "1") {  // Some writers leave the orientation empty.
    row.orientation = parse_orientation(word);
    if (!row.orientation && word != "-") {
      scanner.fail_expected("an orientation (N, FN, S, FS, E, FE, W, FW or -)", word);
    }
    word = scanner.next_word();
  }
  if (word != "0" && word != "1") scanner.fail_expected("0 or 1 for 'fixed'", word);
  row.fixed = word == "1";
  if (!scanner.at_line_end() && scanner.rest()[0] != '#') {
    scanner.fail_expected("the end of the row", scanner.rest());
  }
  return row;
}

void check_counts(const PlcFile& plc, const Netlist& netlist) {
  for (const auto& [key, actual] : named_counts(count_nodes(netlist))) {
    for (const StatedCount& stated : plc.header.counts) {
      if (stated.key != key || stated.value == actual) continue;
      throw InputError({plc.name, stated.line},
                       fmt::format("the header counts {} {}, but the netlist has {}: {}",
                                   stated.value, key, actual, kOtherNetlist));
    }
  }
}

}  // namespace

void read_plc_lines(Scanner& scanner, PlcFile& plc) {
  do {
    const std::string_view rest = scanner.rest();
    if (rest.empty()) continue;
    if (rest[0] != '#') {
      plc.rows.push_back(read_row(scanner));
    } else {
      plc.header.read_comment(rest.substr(1), scanner.location());
    }
  } while (scanner.next_line());
}

PlcFile read_plc(InputFile file) {
  PlcFile plc;
  plc.name = file.name();
  file.set_kind(FileKind::kPlacement);
  Scanner scanner(std::move(file));
  read_plc_lines(scanner, plc);
  return plc;
}

void apply_rows(const PlcFile& plc, const Netlist& netlist, Placement& placement) {
  if (!plc.rows.empty()) check_counts(plc, netlist);
  std::vector<bool> seen(netlist.node_count());
  for (const PlcRow& row : plc.rows) {
    const NodeId node = row.node;
    if (node >= netlist.node_count()) {
      throw InputError({plc.name, row.line},
                       fmt::format("index {} is beyond the netlist's {}: {}", node,
                                   counted(netlist.node_count(), "node"), kOtherNetlist));
    }
    const auto fail = [&](std::string_view fault) {
      throw InputError({plc.name, row.line}, fmt::format("index {} ({}) {}", node,
                                                         quote_excerpt(netlist.name[node]), fault));
    };
    if (netlist.kind[node] == NodeKind::kPin) fail(fmt::format("is a pin: {}", kOtherNetlist));
    if (seen[node]) fail("has a row already");
    seen[node] = true;
    const Orientation own = placement.orientation[node];
    const Orientation wanted = row.orientation.value_or(own);
    if (netlist.kind[node] == NodeKind::kHardMacro &&
        is_quarter_turn(wanted) != is_quarter_turn(own)) {
      fail(fmt::format("is {} in the netlist, and may be flipped but not turned to {}",
                       orientation_name(own), orientation_name(wanted)));
    }
    placement.centre_um[node] = row.centre_um;
    placement.orientation[node] = wanted;
    placement.fixed[node] = row.fixed ? 1 : 0;
  }
}

}  // namespace wireloom::formats
