#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/chip/constraints.h"
#include "wireloom/chip/new_floorplan.h"
#include "wireloom/convert/import.h"
#include "wireloom/flow/chip_names.h"
#include "wireloom/formats/bookshelf/bookshelf.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/formats/lefdef/def.h"

namespace wireloom::flow {

enum class InputFormat : std::uint8_t {
  kLef,
  kDef,
  kVerilog,
  kBookshelf,
  kPl,
  kNetlist,
  kPlc,
  kFloorplan,
  kLiberty,
  kTcl  ///< SDC, settings or both.
};

/// By content, else by the name's extension. Consumes nothing.
std::optional<InputFormat> recognise(InputFile& file);

struct ReadOptions {
  std::vector<std::string> paths;   ///< Of any format.
  std::optional<InputFormat> from;  ///< Of the first of them.
  std::vector<std::string> lefs;
  std::vector<std::string> floorplans;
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
  chip::CoreOptions core;
  convert::CanvasFrom canvas_from = convert::CanvasFrom::kCore;
  std::optional<Floorplan> rules;  ///< Of flags; they add to those of any files.

  bool for_timing = false;  ///< Else Liberty files stay unread, and only the settings of SDC count.
  int threads = 1;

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
  std::optional<Chip> chip;
  std::optional<Original> original;
  std::optional<formats::DefText> def;
  std::optional<formats::BookshelfFiles> bookshelf;
  formats::PlText pl;

  std::optional<Design> design;
  std::string design_file;
  std::size_t listed_pins = 0;  ///< As in NetlistFile.
  std::size_t largest_listed_net = 0;

  // Empty without ReadOptions::for_timing.
  chip::Liberty liberty;
  chip::Constraints constraints;
};

InputFile open_bookshelf_part(const std::string& path, Monitor& monitor = Monitor::silent());

Inputs read_inputs(const ReadOptions& options, Monitor& monitor = Monitor::silent());

/// The same for a tool that needs a real design: throws a UsageError for a netlist.
Inputs read_chip(const ReadOptions& options, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::flow
