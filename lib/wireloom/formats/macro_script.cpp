#include "wireloom/formats/macro_script.h"

#include <array>
#include <map>

#include "wireloom/base/json.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

// By Orientation.
constexpr std::array<std::string_view, 8> kOpenRoad = {"R0",    "MY",  "MX",   "R180",
                                                       "MXR90", "R90", "R270", "MYR90"};
constexpr std::array<std::string_view, 8> kInnovus = {"R0",   "MY",  "MX",   "R180",
                                                      "MX90", "R90", "R270", "MY90"};

std::string microns(Xy at) {
  return fmt::format("{} {}", format_decimal(to_um(at.x)), format_decimal(to_um(at.y)));
}

bool is_control(char c) { return (c >= 0 && c < ' ') || c == 0x7F; }

// Braces protect everything but an unmatched brace, a last backslash and a line's end.
bool braces_suffice(std::string_view text) {
  int open = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      if (++at == text.size()) return false;
    } else if (text[at] == '{') {
      ++open;
    } else if (text[at] == '}' && --open < 0) {
      return false;
    }
  }
  return open == 0 && std::none_of(text.begin(), text.end(), is_control);
}

}  // namespace

std::string tcl_word(std::string_view text) {
  if (braces_suffice(text)) return fmt::format("{{{}}}", text);
  std::string word;
  for (const char c : text) {
    if (is_control(c)) {
      word += fmt::format("\\{:03o}", static_cast<int>(c));
      continue;
    }
    if (static_cast<unsigned char>(c) < 0x80 && !is_letter(c) && !is_digit(c) && c != '_' &&
        c != '/')
      word += '\\';
    word += c;
  }
  return word;
}

std::optional<Orientation> parse_openroad_orientation(std::string_view name) {
  const auto* const found = std::ranges::find(kOpenRoad, name);
  return found != kOpenRoad.end() ? static_cast<Orientation>(found - kOpenRoad.begin())
                                  : parse_orientation(name);
}

void write_openroad_tcl(OutputFile& out, const Chip& chip, const Poses& poses,
                        const ScriptContent& content, bool exact) {
  out.write(
      "# Macro placement for OpenROAD, from Wireloom.\n"
      "# place_macro refuses a spot where another macro still stands, so all are lifted first.\n");
  for (const InstanceId id : content.macros) {
    out.print("[[ord::get_db_block] findInst {}] setPlacementStatus NONE\n",
              tcl_word(chip.instance_names[id]));
  }
  for (const InstanceId id : content.macros) {
    // place_macro takes only masters of the class BLOCK.
    const bool is_block = chip.library.details.empty() || chip.detail_of(id).has_block_class;
    const std::string name = tcl_word(chip.instance_names[id]);
    const std::string at = microns(poses[id].corner);
    const std::string_view orientation = kOpenRoad[static_cast<int>(poses[id].orientation)];
    if (is_block) {
      out.print("place_macro -macro_name {} -location {{{}}} -orientation {}{}\n", name, at,
                orientation, exact ? " -exact" : "");
    } else {
      out.print("place_inst -name {} -location {{{}}} -orientation {} -status FIRM\n", name, at,
                orientation);
    }
  }
  for (const PortId id : content.ports) {
    const Shape& shape = poses.ports[id].shapes.at(0);
    out.print("place_pin -pin_name {} -layer {} -location {{{}}} -pin_size {{{}}}\n",
              tcl_word(chip.port_names[id]), tcl_word(chip.library.layer_names[shape.layer]),
              microns(shape.rect.centre()), microns(shape.rect.size()));
  }
}

void write_innovus_tcl(OutputFile& out, const Chip& chip, const Poses& poses,
                       const ScriptContent& content) {
  out.write("# Macro placement for Innovus, from Wireloom.\n");
  for (const InstanceId id : content.macros) {
    out.print("placeInstance {} {} {} -fixed\n", tcl_word(chip.plain_name(id)),
              microns(poses[id].corner), kInnovus[static_cast<int>(poses[id].orientation)]);
  }
  for (const PortId id : content.ports) {
    const Shape& shape = poses.ports[id].shapes.at(0);
    out.print("editPin -pin {} -layer {} -assign {{{}}} -fixedPin\n",
              tcl_word(chip.style.plain(chip.port_names[id])),
              tcl_word(chip.library.layer_names[shape.layer]), microns(shape.rect.centre()));
  }
}

void write_openlane_placement(OutputFile& out, const Chip& chip, const Poses& poses,
                              std::span<const InstanceId> macros) {
  for (const InstanceId id : macros) {
    out.print("{} {} {}\n", chip.instance_names[id], microns(poses[id].corner),
              orientation_name(poses[id].orientation));
  }
}

void write_librelane_macros(OutputFile& out, const Chip& chip, const Poses& poses,
                            std::span<const InstanceId> macros) {
  std::map<std::string_view, Json> instances_of;
  for (const InstanceId id : macros) {
    const Point at = to_um(poses[id].corner);
    instances_of[chip.library.master_name(chip.masters[id])].set(
        chip.plain_name(id),
        Json::object({{"location", Json::array({at.x, at.y})},
                      {"orientation", orientation_name(poses[id].orientation)}}));
  }
  Json masters = Json::object();
  for (const auto& [master, instances] : instances_of)
    masters.set(master, Json::object({{"instances", instances}}));
  out.print("{}\n", Json::object({{"MACROS", masters}}).dump(2));
}

}  // namespace wireloom::formats
