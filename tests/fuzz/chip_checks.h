#pragma once

// What the targets for LEF, DEF, Verilog and Bookshelf share.

#include <cstdlib>
#include <functional>

#include "support/files.h"
#include "wireloom/chip/check.h"
#include "wireloom/convert/classify.h"
#include "wireloom/convert/figures.h"
#include "wireloom/convert/import.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/formats/floorplan_file.h"
#include "wireloom/formats/lefdef/lef.h"

namespace wireloom::fuzz {

inline InputFile as_file(const std::uint8_t* data, std::size_t size) {
  return InputFile::from_text("input", std::string(reinterpret_cast<const char*>(data), size));
}

inline InputFile sample(const std::string& name) {
  return InputFile(testing::testdata("flow/" + name));
}

inline formats::Chip chip_with_library() {
  static const formats::Library library = [] {
    formats::Library read;
    for (const char* name : {"tech.lef", "cells.lef"}) formats::read_lef(sample(name), read);
    return read;
  }();
  formats::Chip chip;
  chip.library = library;
  return chip;
}

/// False if the input was refused, which is a right answer.
inline bool accepts(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const CheckFailure&) {
    return false;
  } catch (const SystemError&) {
    return false;
  }
}

/// Whatever was read must convert to files that our own readers take.
inline void check_import(formats::Chip& chip) {
  convert::classify_masters(chip);
  if (chip.rows.size() <= 1000) check(chip, chip.poses);
  convert::ImportOptions options;
  options.settings.grid = GridSize{};
  std::optional<convert::Import> import;
  if (!accepts([&] { import = convert::import_chip(chip, options); })) return;
  convert::measure(chip, chip.poses, chip.core());
  if (import->nodes.design.netlist.node_count() == 0 || chip.rows.size() > 10000) return;
  OutputFile stream = OutputFile::in_memory();
  formats::write_design_stream(stream, import->nodes.design);
  const formats::NetlistFile again =
      formats::read_netlist(InputFile::from_text("netlist", stream.text()));
  if (again.netlist.net_nodes != import->nodes.design.netlist.net_nodes) std::abort();
  OutputFile plan = OutputFile::in_memory();
  formats::write_floorplan(plan, convert::make_floorplan(chip, *import));
  formats::read_floorplan(InputFile::from_text("floorplan", plan.text()));
}

}  // namespace wireloom::fuzz
