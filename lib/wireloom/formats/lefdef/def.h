#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/base/output_file.h"
#include "wireloom/formats/chip_names.h"
#include "wireloom/formats/splice.h"

namespace wireloom::formats {

/// Where things stand in the text of a DEF, so that it can be copied with a few of them changed.
struct DefText {
  struct Section {
    std::optional<ByteRange> count;  ///< Nothing if the file lacks the section.
    std::size_t entries = 0;
    ByteRange whole;              ///< Empty where a missing section belongs.
    std::uint64_t append_at = 0;  ///< Its END, or that same place.
  };
  struct Component {
    ByteRange entry;
    ByteRange master;
    ByteRange pose;  ///< "+ PLACED ( x y ) N", or the empty place for it.
    chip::MasterId stated_master = 0;
    Pose stated_pose;
  };
  struct Pin {
    std::vector<ByteRange> geometry;  ///< Its options that give shapes and positions.
    ByteRange net;                    ///< The name.
    std::uint64_t end = 0;            ///< Of its last word.
    chip::PortPose stated_pose;
  };
  struct TiedShape {
    InstanceId instance;
    std::vector<Xy> vertices;
    ByteRange text;
  };

  Section component_section;
  Section pin_section;
  Section net_section;
  std::vector<std::optional<Component>> components;  ///< By instance, unless the DEF lacks it.
  std::vector<std::optional<Pin>> pins;              ///< By port, likewise.
  NameTable pin_names;                               ///< With those of supplies.
  std::vector<std::pair<NetId, ByteRange>> wires;
  std::size_t nondefault_nets = 0;                         ///< With a NONDEFAULTRULE.
  std::vector<std::pair<InstanceId, ByteRange>> mentions;  ///< In supply nets and groups.
  std::vector<TiedShape> tied_shapes;                      ///< Of blockages.

  // Where the chip's names and nets are from Verilog.
  std::map<InstanceId, std::string> instance_spellings;  ///< Only those that synthesis changed.
  std::map<PortId, std::string> port_spellings;
  bool has_other_nets = false;
  InstanceId first_not_in_verilog = chip::kNone;  ///< From here on only the DEF has the instances.

  std::uint64_t bytes = 0;
  NameStyle style;
  bool crlf = false;
};

/// Fills `chip`, whose library must hold the masters and sites that the file uses.
DefText read_def(InputFile file, Chip& chip, Monitor& monitor = Monitor::silent());

/// How much of a Verilog's design goes into a DEF that has no nets.
enum class DefContent : std::uint8_t { kWhatIsPlaced, kAll };

/// Copies `original` byte for byte, but for what differs in `poses` from what it states, and the
/// wires and blockages that go with that. What the DEF lacks is appended, and nets that are not the
/// chip's are replaced. Returns how many nets lost their wires.
std::size_t rewrite_def(OutputFile& out, InputFile original, const DefText& text, const Chip& chip,
                        const Poses& poses, DefContent content);

/// Writes a whole DEF. The chip needs a database unit, named masters and names in DEF's style.
void write_def(OutputFile& out, const Chip& chip, const Poses& poses);

/// Adds one level of a name to a word of DEF or LEF, escaping whatever would have a meaning there.
/// White space, which no escape covers, becomes "_".
void append_def_spelling(std::string& word, std::string_view level);

/// A whole name in which "/" divides the levels. A bus bit at its end stays one if `bus_bit`.
std::string def_spelling(std::string_view plain, bool bus_bit);

/// A name in the usual style, for a DEF that may divide its levels with something other than "/".
std::string in_style(NameStyle style, std::string_view spelling);

}  // namespace wireloom::formats
