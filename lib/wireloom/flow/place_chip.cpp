#include "wireloom/flow/place_chip.h"

#include <filesystem>

#include "wireloom/base/outputs.h"
#include "wireloom/chip/check_report.h"
#include "wireloom/convert/classify.h"
#include "wireloom/flow/chip_writer.h"

namespace wireloom::flow {
namespace {

// Nothing stands for the design's own format.
std::optional<OutputFormat> asked_format(const PlaceChipOptions& options) {
  if (options.to) return options.to;
  if (!std::filesystem::path(options.output).has_extension()) return std::nullopt;
  const OutputFormat named = format_for(options.output);
  if (is_script(named) || named == OutputFormat::kDef || named == OutputFormat::kPl) return named;
  throw UsageError(
      "write a .def, .tcl, .json, .cfg or .pl; netlist-convert makes the other formats from those");
}

class ChipPlacement {
 public:
  ChipPlacement(PlaceChipOptions& options, Monitor& monitor)
      : options_(options), monitor_(monitor) {}

  void run(Json& figures) {
    const std::optional<OutputFormat> asked = asked_format(options_);
    Outputs outputs;
    OutputFile& out = outputs.open(options_.output, kind_of(asked.value_or(OutputFormat::kNone)));
    const Stopwatch clock;
    read();
    const OutputFormat format = settle_format(asked);
    PlacerOptions& placer = options_.placer;
    placer.macros_only |= is_script(format);
    placer.dropped_nets =
        convert::dropped_nets(chip(), options_.drop_nets, options_.drop_clocks, monitor_);
    const Start start = find_start();
    if (placer.seconds) *placer.seconds -= clock.seconds();
    Poses poses = place_all(chip(), start, placer, monitor_);
    for (const InstanceId id : moved_)
      poses[id].status = options_.keep_movable ? Status::kPlaced : Status::kFixed;
    figures = check_figures(chip(), poses, verify(poses));
    write(out, format, poses);
    outputs.commit(monitor_);
    monitor_.note(fmt::format("wirelength {:.1f} um", half_perimeter_um(chip(), poses)));
  }

 private:
  Chip& chip() { return *inputs_.chip; }

  void read() {
    options_.read.will_copy = true;
    inputs_ = read_chip(options_.read, monitor_);
    if (chip().rows.empty()) throw InputError({chip().file}, "the floorplan has no rows");
    if (chip().nets.count() == 0)
      throw InputError({chip().file},
                       "the design has no nets; if this is a floorplan, add the Verilog");
    std::erase_if(chip().blockages, [&](const chip::Blockage& one) {
      using Kind = chip::Blockage::Kind;
      return options_.drop_soft_blockages &&
             (one.kind == Kind::kSoft || one.kind == Kind::kPartial);
    });
  }

  [[nodiscard]] OutputFormat settle_format(std::optional<OutputFormat> asked) const {
    const OutputFormat format =
        asked.value_or(inputs_.bookshelf ? OutputFormat::kPl : OutputFormat::kDef);
    if (inputs_.bookshelf && format != OutputFormat::kPl)
      throw UsageError(
          "a Bookshelf design is written as a .pl; netlist-convert can make LEF and DEF of it");
    return format;
  }

  Start find_start() {
    Start start = flow::find_start(
        chip(), inputs_.def ? inputs_.def->first_not_in_verilog : chip::kNone, monitor_);
    moved_ = start.macros;
    if (!options_.keep) return start;
    Chip earlier;
    earlier.library = chip().library;
    InputFile file(*options_.keep, monitor_);
    file.set_kind(FileKind::kDef);
    formats::read_def(std::move(file), earlier, monitor_);
    return keep_earlier(chip(), std::move(start), earlier_poses(chip(), earlier), monitor_);
  }

  // Returns the faults that the design came with.
  std::vector<chip::Violation> verify(const Poses& poses) {
    std::vector<chip::Violation> own;
    std::vector<chip::Violation> given;
    for (chip::Violation& one : check(chip(), poses)) {
      if (options_.placer.macros_only && one.rule == chip::Rule::kUnplaced) continue;
      (is_among_fixed(one, chip()) ? given : own).push_back(std::move(one));
    }
    if (!own.empty()) {
      std::vector<std::string> lines = describe(own);
      lines.emplace_back("no legal placement was found, so nothing was written");
      throw CheckFailure(lines);
    }
    for (const std::string& line : describe(given)) monitor_.warn("fixed in the design: " + line);
    return given;
  }

  void write(OutputFile& out, OutputFormat format, const Poses& poses) {
    if (format == OutputFormat::kDef)
      return write_placed_def(out, inputs_, poses, formats::DefContent::kAll, monitor_);
    if (format == OutputFormat::kPl)
      return write_placed_pl(out, inputs_, poses, options_.read.bookshelf.scale);
    // OpenLane and LibreLane want every macro, while the scripts leave fixed ones alone.
    const bool all = format == OutputFormat::kOpenLane || format == OutputFormat::kLibreLane;
    formats::ScriptContent content;
    for (InstanceId id = 0; id < chip().instance_count(); ++id) {
      if (std::ranges::binary_search(moved_, id) || (all && is_block(chip().master_of(id).kind)))
        content.macros.push_back(id);
    }
    for (chip::PortId id = 0; id < chip().ports.size(); ++id) {
      if (poses.ports[id] != chip().poses.ports[id]) content.ports.push_back(id);
    }
    write_script(out, format, chip(), poses, content, options_.exact);
  }

  PlaceChipOptions& options_;
  Monitor& monitor_;
  Inputs inputs_;
  std::vector<InstanceId> moved_;  // The macros that were not fixed.
};

}  // namespace

void place_chip(PlaceChipOptions options, Json& figures, Monitor& monitor) {
  ChipPlacement(options, monitor).run(figures);
}

}  // namespace wireloom::flow
