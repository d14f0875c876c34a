#include "wireloom/formats/macro_script.h"

#include <array>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

// By Orientation.
constexpr std::array<std::string_view, 8> kOpenRoad = {"R0",    "MY",  "MX",   "R180",
                                                       "MXR90", "R90", "R270", "MYR90"};
constexpr std::array<std::string_view, 8> kInnovus = {"R0",   "MY",  "MX",   "R180",
                                                      "MX90", "R90", "R270", "MY90"};

std::string location(const Pose& pose) {
  return fmt::format("{} {}", format_decimal(tidy(pose.corner_um.x)),
                     format_decimal(tidy(pose.corner_um.y)));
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

void write_openroad_tcl(OutputFile& out, const Chip& chip, std::span<const std::uint32_t> macros,
                        bool exact) {
  out.write(
      "# Macro placement for OpenROAD, from netlist-convert.\n"
      "# place_macro refuses a spot where another macro still stands, so all are lifted first.\n");
  for (const std::uint32_t id : macros) {
    out.print("[[ord::get_db_block] findInst {}] setPlacementStatus NONE\n",
              tcl_word(chip.instance_names[id]));
  }
  for (const std::uint32_t id : macros) {
    const Pose& pose = chip.instances[id].pose;
    out.print("place_macro -macro_name {} -location {{{}}} -orientation {}{}\n",
              tcl_word(chip.instance_names[id]), location(pose),
              kOpenRoad[static_cast<int>(pose.orientation)], exact ? " -exact" : "");
  }
}

void write_innovus_tcl(OutputFile& out, const Chip& chip, std::span<const std::uint32_t> macros) {
  out.write("# Macro placement for Innovus, from Wireloom.\n");
  for (const std::uint32_t id : macros) {
    const Pose& pose = chip.instances[id].pose;
    out.print("placeInstance {} {} {} -fixed\n",
              tcl_word(chip.style.plain(chip.instance_names[id])), location(pose),
              kInnovus[static_cast<int>(pose.orientation)]);
  }
}

void write_openlane_placement(OutputFile& out, const Chip& chip,
                              std::span<const std::uint32_t> macros) {
  for (const std::uint32_t id : macros) {
    const Pose& pose = chip.instances[id].pose;
    out.print("{} {} {}\n", chip.instance_names[id], location(pose),
              orientation_name(pose.orientation));
  }
}

}  // namespace wireloom::formats
