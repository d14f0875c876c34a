#include <fmt/format.h>

#include "wireloom/formats/lefdef/def_printer.h"

namespace wireloom::formats {
namespace {

void print_floorplan(OutputFile& out, const Chip& chip, const DefPrinter& printer) {
  out.print("DIEAREA {} ;\n", printer.corners(chip.die));
  for (std::size_t i = 0; i < chip.rows.size(); ++i) {
    const chip::Row& row = chip.rows[i];
    out.print("ROW ROW_{} {} {} {} {} DO {} BY 1 STEP {} 0 ;\n", i,
              chip.library.site_names[row.site], printer.units(row.origin.x),
              printer.units(row.origin.y), orientation_name(row.orientation), row.sites,
              printer.units(row.step));
  }
  for (const chip::Tracks& tracks : chip.tracks) {
    out.print("TRACKS {} {} DO {} STEP {} LAYER {} ;\n", tracks.vertical ? 'X' : 'Y',
              printer.units(tracks.start), tracks.count, printer.units(tracks.step),
              chip.library.layer_names[tracks.layer]);
  }
}

void print_section(OutputFile& out, std::string_view name, std::span<const std::string> lines) {
  out.print("{} {} ;\n", name, lines.size());
  for (const std::string& line : lines) out.print("{}\n", line);
  out.print("END {}\n", name);
}

void print_blockages(OutputFile& out, const Chip& chip, const DefPrinter& printer) {
  using Kind = chip::Blockage::Kind;
  std::vector<std::string> lines;
  for (const chip::Blockage& blockage : chip.blockages) {
    if (blockage.kind == Kind::kMacrosOnly || blockage.kind == Kind::kRouting) continue;
    const std::string kind = blockage.is_hard() ? ""
                             : blockage.kind == Kind::kSoft
                                 ? " + SOFT"
                                 : fmt::format(" + PARTIAL {:.10g}", 100 * blockage.density);
    lines.push_back(fmt::format("- PLACEMENT{} RECT {} ;", kind, printer.corners(blockage.rect)));
  }
  if (!lines.empty()) print_section(out, "BLOCKAGES", lines);
}

}  // namespace

void write_def(OutputFile& out, const Chip& chip, const Poses& poses) {
  const DefText none;
  const DefPrinter printer(chip, poses, none);
  out.print("VERSION 5.8 ;\nDIVIDERCHAR \"/\" ;\nBUSBITCHARS \"[]\" ;\nDESIGN {} ;\n", chip.name);
  out.print("UNITS DISTANCE MICRONS {} ;\n", chip.units_per_um);
  print_floorplan(out, chip, printer);
  out.print(
      "COMPONENTS {} ;\n",
      chip.instance_count() - std::ranges::count(poses.instances, Status::kRemoved, &Pose::status));
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (poses[id].status != Status::kRemoved) out.print("{}\n", printer.component(id));
  }
  out.write("END COMPONENTS\n");
  print_section(out, "PINS", printer.new_pins());
  print_blockages(out, chip, printer);
  printer.print_nets(out);
  out.write("\nEND DESIGN\n");
}

}  // namespace wireloom::formats
