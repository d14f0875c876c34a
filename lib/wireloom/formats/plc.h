#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/formats/header.h"
#include "wireloom/netlist/design.h"

namespace wireloom {
class Scanner;
}

namespace wireloom::formats {

struct PlcRow {
  NodeId node;
  Point centre_um;
  std::optional<Orientation> orientation;
  bool fixed;
  std::int64_t line;
};

/// A .plc as written, not yet held against a netlist.
struct PlcFile {
  std::string name;
  Header header;
  std::vector<PlcRow> rows;
};

PlcFile read_plc(InputFile file);

/// Adds the rest of the scanner's current line, and all later lines, to `plc`.
void read_plc_lines(Scanner& scanner, PlcFile& plc);

/// Overwrites `placement` with the rows. Throws an InputError if the file is of another netlist.
void apply_rows(const PlcFile& plc, const Netlist& netlist, Placement& placement);

/// The results that a header shows. No reader uses them.
struct PlcFigures {
  double wirelength_um;
  double wirelength_cost;
  double density_cost;
  double congestion_cost;
};

/// What a written file says about itself.
struct PlcNotes {
  std::string source = {};  ///< The netlist's file name.
  std::optional<PlcFigures> figures = {};
  std::vector<std::string> comments = {};
};

/// Coordinates read back exactly. Unplaced nodes get no row.
void write_plc(OutputFile& out, const Design& design, const PlcNotes& notes = {});
void write_plc_rows(OutputFile& out, const Design& design);

}  // namespace wireloom::formats
