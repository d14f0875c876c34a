#include "wireloom/flow/inputs.h"

#include <filesystem>
#include <utility>

#include "wireloom/base/threads.h"
#include "wireloom/convert/classify.h"
#include "wireloom/convert/rules.h"
#include "wireloom/flow/verilog_floorplan.h"
#include "wireloom/formats/floorplan_file.h"
#include "wireloom/formats/lefdef/lef.h"
#include "wireloom/formats/liberty/liberty.h"
#include "wireloom/formats/tcl/sdc.h"
#include "wireloom/formats/tcl/settings.h"
#include "wireloom/formats/verilog/verilog.h"

namespace wireloom::flow {
namespace {

namespace fs = std::filesystem;

FileKind kind_of(InputFormat format) {
  switch (format) {
    case InputFormat::kNetlist: return FileKind::kNetlist;
    case InputFormat::kPlc: return FileKind::kPlacement;
    case InputFormat::kDef: return FileKind::kDef;
    case InputFormat::kBookshelf: return FileKind::kBookshelf;
    case InputFormat::kPl: return FileKind::kBookshelfPlacement;
    default: return FileKind::kOther;
  }
}

struct Opened {
  std::string path;
  InputFile file;
};

// Sorts the files by format, then reads them in the order in which they need each other.
class InputReader {
 public:
  InputReader(const ReadOptions& options, Monitor& monitor)
      : options_(options), monitor_(monitor) {}

  Inputs read() {
    for (const std::string& path : options_.lefs) add(path, InputFormat::kLef);
    for (const std::string& path : options_.floorplans) add(path, InputFormat::kFloorplan);
    if (options_.netlist) add(*options_.netlist, InputFormat::kNetlist);
    if (options_.plc) add(*options_.plc, InputFormat::kPlc);
    std::optional<InputFormat> from = options_.from;
    for (const std::string& path : options_.paths) add(path, std::exchange(from, std::nullopt));
    if (options_.paths.empty() && !options_.netlist) add("-", from);

    if (plc_ && !netlist_)
      throw UsageError("a .plc knows nodes by number, so name its netlist too");
    if (pl_ && !aux_) throw UsageError("a .pl needs the .aux of its design");
    if (aux_ && (def_ || !verilog_.empty()))
      throw UsageError("name one design: Bookshelf, or DEF and Verilog");
    refuse_idle_flags();
    if (!options_.for_timing) liberty_.clear();
    std::vector<chip::Liberty> libraries(liberty_.size());
    parallel_for(1 + liberty_.size(), options_.threads, [&](std::size_t task, int) {
      if (task == 0) return read_designs();
      libraries[task - 1] = formats::read_liberty(std::move(liberty_[task - 1]), monitor_);
    });
    inputs_.liberty = formats::merge_liberty(std::move(libraries), monitor_);
    if (inputs_.chip) {
      apply_rules(*inputs_.chip);
    } else if (options_.rules || !floorplans_.empty() || !scripts_.empty()) {
      throw UsageError("rules and settings are for a DEF, Verilog or Bookshelf design");
    }
    return std::move(inputs_);
  }

 private:
  void add(const std::string& path, std::optional<InputFormat> format) {
    std::error_code ignored;
    const bool in_parts = path.find(',') != std::string::npos && !fs::exists(path, ignored);
    if (in_parts && format.value_or(InputFormat::kNetlist) == InputFormat::kNetlist) {
      return set_netlist(formats::read_netlist(path, monitor_));
    }
    InputFile file(path, monitor_);
    if (!format) format = recognise(file);
    if (!format) {
      throw InputError({file.name()}, file.peek(1).empty()
                                          ? "the file is empty"
                                          : "this is no LEF, DEF, Verilog, .aux, netlist, Liberty "
                                            "or Tcl by its look; see --from");
    }
    file.set_kind(kind_of(*format));
    switch (*format) {
      case InputFormat::kLef: return formats::read_lef(std::move(file), library_, monitor_);
      case InputFormat::kNetlist: return set_netlist(formats::read_netlist(std::move(file)));
      case InputFormat::kVerilog: return verilog_.push_back(std::move(file));
      case InputFormat::kTcl: return scripts_.push_back(std::move(file));
      case InputFormat::kLiberty: return liberty_.push_back(std::move(file));
      case InputFormat::kFloorplan:
        return floorplans_.push_back(
            formats::read_floorplan(std::move(file), formats::FloorplanNets::kSkip));
      case InputFormat::kDef: return set_once(def_, {path, std::move(file)});
      case InputFormat::kBookshelf: return set_once(aux_, {path, std::move(file)});
      case InputFormat::kPl: return set_once(pl_, {path, std::move(file)});
      case InputFormat::kPlc: return set_once(plc_, {path, std::move(file)});
    }
  }

  [[noreturn]] static void refuse_both(const std::string& first, const std::string& second) {
    throw UsageError(fmt::format("{} and {} are of one kind; name only one", quote_excerpt(first),
                                 quote_excerpt(second)));
  }

  static void set_once(std::optional<Opened>& slot, Opened opened) {
    if (slot) refuse_both(slot->path, opened.path);
    slot = std::move(opened);
  }

  void set_netlist(formats::NetlistFile file) {
    if (netlist_) refuse_both(netlist_->name, file.name);
    netlist_ = std::move(file);
  }

  void read_designs() {
    if (netlist_) read_design();
    if (aux_) {
      read_bookshelf();
    } else if (def_ || !verilog_.empty()) {
      read_lef_design();
    } else if (!netlist_) {
      throw UsageError("no design: name a DEF, Verilog, an .aux or a netlist");
    }
  }

  void read_design() {
    const formats::PlcFile plc = plc_ ? formats::read_plc_for(*netlist_, std::move(plc_->file))
                                      : std::move(netlist_->attached).value_or(formats::PlcFile{});
    const formats::DesignSource source{.plc = {}, .flags = options_.settings};
    formats::Layout layout = formats::resolve_layout(*netlist_, plc, source, monitor_);
    inputs_.design_file = netlist_->name;
    inputs_.listed_pins = netlist_->listed_pins;
    inputs_.largest_listed_net = netlist_->largest_listed_net;
    inputs_.design = {std::move(netlist_->netlist), std::move(layout.placement),
                      std::move(layout.settings)};
  }

  void read_bookshelf() {
    formats::BookshelfFiles& files =
        inputs_.bookshelf.emplace(formats::read_aux(std::move(aux_->file)));
    std::error_code ignored;
    if (const std::string* weights = files.find(".wts");
        weights != nullptr && !fs::exists(*weights, ignored)) {
      monitor_.warn(at_location({*weights}, "the file is missing, so every net weighs 1"));
      std::erase(files.paths, std::string(*weights));
    }
    const FileOpener open = [this](const std::string& path) {
      return open_bookshelf_part(path, monitor_);
    };
    if (!pl_) pl_ = Opened{*files.find(".pl"), open(*files.find(".pl"))};
    inputs_.original.emplace(pl_->path, std::move(pl_->file), options_.will_copy);
    inputs_.pl = formats::read_bookshelf(files, inputs_.original->open(), open, options_.bookshelf,
                                         inputs_.chip.emplace(), monitor_);
    classify(*inputs_.chip);
  }

  void read_lef_design() {
    if (library_.masters.empty() && library_.sites.empty()) {
      throw UsageError("a DEF or Verilog needs its LEF files; name each with --lef");
    }
    Chip& chip = inputs_.chip.emplace();
    chip.library = std::move(library_);
    if (def_) {
      inputs_.original.emplace(def_->path, std::move(def_->file), options_.will_copy);
      inputs_.def = formats::read_def(inputs_.original->open(), chip, monitor_);
    }
    classify(chip);
    if (!verilog_.empty()) read_verilog();
  }

  void read_verilog() {
    Chip def = std::exchange(*inputs_.chip, {});
    Chip& chip = *inputs_.chip;
    chip.library = std::move(def.library);
    formats::read_verilog(std::move(verilog_), opener(),
                          {options_.top, def.style.plain(def.name), options_.defines}, chip,
                          monitor_);
    if (inputs_.def) adopt_floorplan(chip, std::move(def), *inputs_.def, monitor_);
  }

  void classify(Chip& chip) const {
    convert::classify_masters(chip, options_.macro_masters, options_.cell_masters);
  }

  void make_floorplan(Chip& chip) const {
    chip::CoreOptions core = options_.core;
    if (!core.size_um) core.size_um = options_.settings.canvas_um;
    // On the way back the placement's canvas is the core that was made, unless it is the die.
    const Settings* placed = inputs_.design ? &inputs_.design->settings : nullptr;
    if (!core.size_um && placed != nullptr &&
        !(placed->origin && placed->origin->corner_um == Point{}))
      core.size_um = placed->canvas_um;
    for (const Floorplan& plan : floorplans_) {
      core.macro_gap_um = std::max(core.macro_gap_um, plan.channel_um.value_or(0));
      for (const MacroRule& rule : plan.rules) {
        const auto [left, bottom, right, top] = rule.halo.value_or(Halo{});
        core.macro_gap_um = std::max({core.macro_gap_um, left, bottom, right, top});
      }
    }
    chip::make_floorplan(chip, core);
  }

  void run_scripts(Chip& chip) {
    using Purpose = formats::SdcReader::Purpose;
    const bool is_timed = !inputs_.liberty.libraries.empty();
    formats::SettingsReader settings(chip, opener(), monitor_);
    formats::SdcReader sdc(settings.interpreter(), chip, inputs_.liberty,
                           is_timed ? Purpose::kTiming : Purpose::kSettings, monitor_);
    for (InputFile& file : scripts_) settings.read(std::move(file));
    settings.finish();
    if (is_timed) inputs_.constraints = sdc.finish();
  }

  // Halos come first, since a core that we make must have room for them.
  void apply_rules(Chip& chip) {
    if (options_.rules) floorplans_.push_back(*options_.rules);
    if (!scripts_.empty()) run_scripts(chip);
    if (!aux_ && !def_) make_floorplan(chip);
    if (!options_.freed.empty())
      convert::free_macros(chip, options_.freed, convert::canvas_of(chip, options_.canvas_from),
                           monitor_);
    for (const Floorplan& plan : floorplans_) convert::add_rules(chip, plan, monitor_);
  }

  [[nodiscard]] FileOpener opener() const {
    return [this](const std::string& path) { return InputFile(path, monitor_); };
  }

  // A flag that the input leaves without effect would mislead.
  void refuse_idle_flags() const {
    const bool has_floorplan = def_ || aux_;
    if (options_.core.size_um && (has_floorplan || verilog_.empty()))
      throw UsageError("--core-size is for Verilog without a DEF");
    if (options_.settings.canvas_um && has_floorplan && !netlist_)
      throw UsageError("the design has a canvas of its own; see --canvas-from");
    // "*" is what a Makefile passes for every design.
    if (std::ranges::any_of(options_.freed, [](const std::string& one) { return one != "*"; }) &&
        !has_floorplan)
      throw UsageError("--free is for a DEF or Bookshelf design");
  }

  const ReadOptions& options_;
  Monitor& monitor_;
  Inputs inputs_;

  chip::Library library_;
  std::optional<formats::NetlistFile> netlist_;
  std::optional<Opened> def_;
  std::optional<Opened> aux_;
  std::optional<Opened> pl_;
  std::optional<Opened> plc_;
  std::vector<InputFile> verilog_;
  std::vector<InputFile> liberty_;
  std::vector<InputFile> scripts_;
  std::vector<Floorplan> floorplans_;
};

}  // namespace

Original::Original(const std::string& path, InputFile file, bool will_copy)
    : path_(path), name_(file.name()), kind_(file.kind()) {
  std::error_code ignored;
  if (will_copy &&
      (path == "-" || path.starts_with("/dev/") || !fs::is_regular_file(path, ignored))) {
    held_ = (file.had_byte_order_mark() ? "\xEF\xBB\xBF" : "") + file.read_all();
  } else {
    first_ = std::move(file);
  }
}

InputFile Original::open() {
  if (held_) return InputFile::from_text(name_, *held_);
  if (first_) return *std::exchange(first_, std::nullopt);
  InputFile again(path_);
  again.set_kind(kind_);
  return again;
}

InputFile open_bookshelf_part(const std::string& path, Monitor& monitor) {
  InputFile file(path, monitor);
  const bool is_pl = path.ends_with(".pl") || path.ends_with(".pl.gz");
  file.set_kind(is_pl ? FileKind::kBookshelfPlacement : FileKind::kBookshelf);
  return file;
}

Inputs read_inputs(const ReadOptions& options, Monitor& monitor) {
  return InputReader(options, monitor).read();
}

Inputs read_chip(const ReadOptions& options, Monitor& monitor) {
  Inputs inputs = read_inputs(options, monitor);
  if (inputs.design) {
    throw UsageError(at_location({inputs.design_file},
                                 "this is Circuit Training's netlist; name a DEF or Verilog with "
                                 "its LEFs, or Bookshelf's .aux"));
  }
  return inputs;
}

}  // namespace wireloom::flow
