#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/formats/bookshelf/bookshelf.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/formats/lefdef/def.h"

namespace wireloom::convert {

enum class InputFormat : std::uint8_t { kLef, kDef, kVerilog, kBookshelf, kPl, kNetlist, kPlc };

/// By content, else by the name's extension. Consumes nothing.
std::optional<InputFormat> recognise(InputFile& file);

/// The floorplan to invent for Verilog that comes without a DEF.
struct CoreOptions {
  std::optional<Size> size_um;
  double utilization = 0.5;
  double margin_um = 10;
};

struct ReadOptions {
  std::vector<std::string> paths;   ///< Of any format.
  std::optional<InputFormat> from;  ///< Of the first of them.
  std::vector<std::string> lefs;
  std::optional<std::string> netlist;
  std::optional<std::string> plc;
  StatedSettings settings;

  // Patterns.
  std::vector<std::string> macro_masters;
  std::vector<std::string> cell_masters;
  std::vector<std::string> freed;

  formats::BookshelfOptions bookshelf;
  std::string top;
  std::vector<std::string> defines;
  CoreOptions core;

  bool will_copy = false;  ///< Keep a DEF or .pl that cannot be opened twice, such as a pipe.
};

/// A DEF or .pl that is read twice: to parse it, and to copy it.
class Original {
 public:
  Original(const std::string& path, InputFile file, bool will_copy);

  InputFile open();
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string name_;
  FileKind kind_;
  std::optional<InputFile> first_;
  std::optional<std::string> held_;
};

/// A flow's design, a Circuit Training design, or both: then the second is a placement of the
/// first.
struct Inputs {
  std::optional<formats::Chip> chip;
  std::optional<Original> original;
  std::optional<formats::DefText> def;
  std::optional<formats::BookshelfFiles> bookshelf;
  formats::PlText pl;

  std::optional<Design> design;
  std::string design_file;
  std::size_t listed_pins = 0;  ///< As in NetlistFile.
  std::size_t largest_listed_net = 0;
  std::optional<Point> origin_um;  ///< Of its canvas, if a comment records that.
};

InputFile open_bookshelf_part(const std::string& path, Monitor& monitor = Monitor::silent());

Inputs read_inputs(const ReadOptions& options, Monitor& monitor = Monitor::silent());

/// The header comment that records where a canvas lies in its design.
std::string origin_comment(Point origin_um, std::int64_t units_per_um);

}  // namespace wireloom::convert
