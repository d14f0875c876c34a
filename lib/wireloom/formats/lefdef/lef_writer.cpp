#include <array>

#include "wireloom/base/numbers.h"
#include "wireloom/formats/lefdef/def.h"
#include "wireloom/formats/lefdef/lef.h"

namespace wireloom::formats {
namespace {

std::string length(Length value) { return format_decimal(to_um(value)); }

void write_technology(OutputFile& out, const Library& library) {
  out.write("VERSION 5.8 ;\nBUSBITCHARS \"[]\" ;\nDIVIDERCHAR \"/\" ;\n");
  out.print("UNITS\n  DATABASE MICRONS {} ;\nEND UNITS\n", library.units_per_um);
  for (const std::uint32_t id : library.routing_layers()) {
    const chip::Layer& layer = library.layers[id];
    out.print(
        "LAYER {0}\n  TYPE ROUTING ;\n  DIRECTION {1} ;\n  PITCH {2} ;\n  WIDTH {3} ;\nEND {0}\n",
        library.layer_names[id], layer.vertical ? "VERTICAL" : "HORIZONTAL", length(layer.pitch),
        length(layer.width));
  }
  for (std::uint32_t id = 0; id < library.sites.size(); ++id) {
    const Xy size = library.sites[id].size;
    out.print("SITE {0}\n  CLASS CORE ;\n  SYMMETRY Y ;\n  SIZE {1} BY {2} ;\nEND {0}\n",
              library.site_names[id], length(size.x), length(size.y));
  }
}

void write_master(OutputFile& out, const Library& library, std::uint32_t id) {
  constexpr std::array<std::string_view, 3> kDirections = {"INPUT", "OUTPUT", "INOUT"};
  const chip::Master& master = library.masters[id];
  const Xy size = master.size;
  const char* kind = is_cell(master.kind)                     ? "CORE"
                     : master.kind == MasterClass::kSoftMacro ? "BLOCK SOFT"
                     : master.kind == MasterClass::kMacro     ? "BLOCK"
                                                              : "COVER";
  out.print("MACRO {}\n  CLASS {} ;\n  ORIGIN 0 0 ;\n  SIZE {} BY {} ;\n  SYMMETRY X Y ;\n",
            library.master_names[id], kind, length(size.x), length(size.y));
  if (is_cell(master.kind) && !library.sites.empty())
    out.print("  SITE {} ;\n", library.site_names[0]);
  const Length half = library.layers[0].width / 2;
  for (std::uint32_t index = master.first_pin; index < master.end_pin; ++index) {
    const chip::MasterPin& pin = library.pins[index];
    const Rect box = Rect::at(pin.offset + size.half()).grown(half);
    out.print(
        "  PIN {0}\n    DIRECTION {1} ;\n    USE SIGNAL ;\n    PORT\n      LAYER {2} ;\n"
        "        RECT {3} {4} {5} {6} ;\n    END\n  END {0}\n",
        def_spelling(library.pin_names[index], true), kDirections[static_cast<int>(pin.direction)],
        library.layer_names[0], length(box.x0), length(box.y0), length(box.x1), length(box.y1));
  }
  out.print("END {}\n", library.master_names[id]);
}

}  // namespace

void write_lef(OutputFile& out, const Library& library) {
  write_technology(out, library);
  for (std::uint32_t id = 0; id < library.masters.size(); ++id) write_master(out, library, id);
  out.write("END LIBRARY\n");
}

}  // namespace wireloom::formats
